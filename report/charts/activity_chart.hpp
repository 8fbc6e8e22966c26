// When GPUs compute and communicate in a step, one under another on the same scale.
#pragma once

#include "planner/evidence/evidence.hpp"
#include "report/charts/drawing.hpp"

namespace meshplan {

struct NamedActivity {
  Message name;
  StepActivity activity;
};

chart::Drawing activity_chart(const std::vector<NamedActivity>& steps, double width);

}  // namespace meshplan
