// The choices of a rollout that leave the training the same: where its engine runs, on how many GPUs or how
// much of each, and its tp.
#pragma once

#include <stop_token>

#include "planner/job/job.hpp"

namespace meshplan {

// The job with those that it left open set for the fastest step. Where none fits, they stay open.
Job with_best_rollout(const Job& job, const std::stop_token& stop = {});

}  // namespace meshplan
