// The values that a target's templates have once a plan is chosen.
#pragma once

#include "planner/forecast/forecast.hpp"
#include "planner/targets/template_context.hpp"

namespace meshplan {

// The length of the run, its checkpoints, the host's memory, and the job's own keys.
void add_run(TemplateContext& context, const Job& job, const Forecast& forecast);

}  // namespace meshplan
