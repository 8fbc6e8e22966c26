// When nothing fits: the smallest changes that would, each one planned.
#pragma once

#include "planner/forecast/forecast.hpp"
#include "planner/job/job_edit.hpp"
#include "planner/search/plan_search.hpp"

namespace meshplan {

struct Remedy {
  Message change;
  JobEdits edits;
  Forecast forecast;
};

std::vector<Remedy> find_remedies(const Job& job, const PlanSearch& plan_search);

// What would be recommended for the job, if that is a safe fit.
std::optional<Forecast> safe_forecast(const Job& given);

}  // namespace meshplan
