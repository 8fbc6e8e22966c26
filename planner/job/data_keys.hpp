// The keys of `training` that say how long the samples are, and how they are batched.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

// `lengths` and `tokenizer`. They come before the rollout, whose prompts they may be.
void read_lengths(const Fields& fields, Job& job);
JobEdits write_lengths(const Job& job);

// It comes after the rollout, and makes the recipe's batches.
void read_batching(const Fields& fields, Job& job);

void read_evaluation(const Fields& fields, Job& job);

}  // namespace meshplan
