#include "sim/cost/scenario.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "model/training/rules.hpp"

namespace meshplan {

std::optional<Problem> check(const Scenario& scenario) {
  const Gpu& gpu = scenario.cluster->node.gpu;
  const auto runs = [&](Precision precision) {
    return gpu.peak[working_dtype(precision)] && gpu.peak[linear_dtype(precision)];
  };
  const Precision precision = scenario.workload.recipe.precision;
  if (runs(precision)) return check(scenario.workload);
  std::vector<std::string> others;
  for (const Precision other : all_of<Precision>()) {
    if (runs(other)) others.emplace_back(name_of(other));
  }
  return Problem{"training.precision", fmt::format("'{}'", name_of(precision)),
                 fmt::format("does not run on the {}", gpu.title), fmt::format("Use {}.", join(others))};
}

}  // namespace meshplan
