// A model, recipe, layout and cluster, with nothing left open.
#pragma once

#include <memory>
#include <optional>

#include "base/error.hpp"
#include "hwprofiles/hardware.hpp"
#include "model/training/workload.hpp"

namespace meshplan {

// What a rollout takes under one strategy, whatever the rest of the layout.
struct RolloutCost {
  Seconds generation;
  Count at_once = 0;  // A copy of the model decodes this many sequences together.
  Bytes memory;       // Generating takes this on each GPU that does it.
  Bytes cache;        // An engine has this much of it for its KV cache.
  Bytes weights;      // The engine gets all of these, in this many tensors, after each update.
  Count tensors = 0;
  std::optional<Problem> problem;
};

struct Scenario {
  Workload workload;
  std::shared_ptr<const Cluster> cluster;
  std::shared_ptr<const RolloutCost> rollout;  // It is null where the step generates nothing.
};

bool runs_on(const Framework& framework, const Gpu& gpu);

// Why it cannot run: the workload's own rules, and what the GPU lacks.
std::optional<Problem> check(const Scenario& scenario);

}  // namespace meshplan
