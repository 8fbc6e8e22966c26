// The choices of a rollout that leave the training the same: where its engine runs, on how many GPUs or how
// much of each, and its tp.
#pragma once

#include <stop_token>

#include "planner/search/plan_search.hpp"

namespace meshplan {

// The job with those that it left open set for the fastest step. Where none fits, they stay open.
Job with_best_rollout(const Job& job, const std::stop_token& stop = {});

// The same, but it gives no job where the rollout alone shows that no step can be under the limit.
std::optional<Job> with_best_rollout(const Job& job, const FrameworkCandidates& candidates, Seconds limit,
                                     const std::stop_token& stop = {});

}  // namespace meshplan
