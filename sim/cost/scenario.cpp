#include "sim/cost/scenario.hpp"

#include <algorithm>

#include "base/messages/common.hpp"
#include "base/messages/forecast.hpp"
#include "model/training/rules.hpp"
#include "model/training/task_rules.hpp"

namespace meshplan {

bool runs_on(const Framework& framework, const Gpu& gpu) {
  return gpu.needs_own_software() ? std::ranges::count(gpu.frameworks, framework.name) > 0
                                  : framework.runs_on_gpus;
}

std::optional<Problem> check(const Scenario& scenario) {
  const Gpu& gpu = scenario.cluster->node.gpu;
  const auto runs = [&](Precision precision) {
    if (precision == Precision::mxfp8 && !gpu.generation.scales_blocks) return false;
    return gpu.peak[working_dtype(precision)] && gpu.peak[linear_dtype(precision)];
  };
  const Precision precision = scenario.workload.recipe.precision;
  if (scenario.rollout && scenario.rollout->problem && !check_task(scenario.workload))
    return scenario.rollout->problem;
  if (runs(precision)) return check(scenario.workload);
  std::vector<Precision> others;
  std::ranges::copy_if(all_of<Precision>(), std::back_inserter(others), runs);
  return Problem{"training.precision", msg::quoted(precision), msg::precision_not_on_gpu(gpu.title),
                 msg::use(joined(others, msg::list_or))};
}

}  // namespace meshplan
