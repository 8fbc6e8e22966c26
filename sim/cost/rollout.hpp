// The part of a step that generates its completions. It comes before the step program, and nothing overlaps
// it.
#pragma once

#include "model/lowering/state.hpp"
#include "model/lowering/timeline.hpp"
#include "sim/cost/scenario.hpp"

namespace meshplan {

// The GPUs that are left to train, which are at least one.
Count training_gpus(const Rollout& rollout, Count gpus);

// The workload's rollout with a default for each open choice. Its lengths must be there.
Rollout settled_rollout(const Workload& workload, const Cluster& cluster);

// The rollout must be settled.
RolloutCost price_rollout(const Workload& workload, const Cluster& cluster);

// Generation, and the moves of weights and state around it. `resting` is what a rank holds between steps.
TimeParts rollout_time(const Scenario& scenario, Bytes resting);

// What the engine holds of a training GPU throughout, and all that the GPU holds while it generates.
Bytes held_by_engine(const Scenario& scenario);
MemoryParts while_generating(const Scenario& scenario, const MemoryParts& resting);

// Whether the trainer's state waits on the host meanwhile.
bool offloads_for_rollout(const Workload& workload);

}  // namespace meshplan
