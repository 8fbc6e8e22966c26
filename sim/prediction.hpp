// The one result behind text, JSON and every other front end.
#pragma once

#include <vector>

#include "model/ops/counts.hpp"
#include "model/training/micro_batches.hpp"
#include "sim/simulation.hpp"

namespace meshplan {

struct Prediction {
  Scenario scenario;
  ModelCounts counts;
  StepTime time;
  Seconds fastest;  // Most measured runs fall between these two.
  Seconds slowest;
  MemoryUse memory;
  std::vector<MemoryUse> stage_memory;
  std::optional<Limit> limit;
  double fit_probability = 0;
  bool tight = false;
  double mfu = 0;
  Messages notes;

  [[nodiscard]] bool fits() const { return !limit; }
  [[nodiscard]] double tokens_per_second() const {
    return samples_per_second() * real_tokens_per_item(scenario.workload.recipe);
  }
  [[nodiscard]] double samples_per_second() const {
    return real(scenario.workload.recipe.global_batch) / (time.step / kSecond);
  }
};

// Hardware or layers that no run has timed leave memory as sure as it was, but not time.
JobKind kind_for_time(const Scenario& scenario);

// The scenario must have passed check(). `known` is what Simulation::memory() gave for it, and saves a
// replay.
Prediction predict(const Scenario& scenario, const std::optional<MemoryUse>& known = {});

// The step for a trace. One too long for a trace viewer is cut to fewer micro-batches.
Recording record_step(const Scenario& scenario);

}  // namespace meshplan
