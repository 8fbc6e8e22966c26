// What a recipe's batches hold. An item is what a batch size counts: a sample, a pair, a completion or a
// packed row. Without lengths, every sequence is full length.
#pragma once

#include "model/training/workload.hpp"

namespace meshplan {

// Its real tokens are neither padding nor cut off.
double real_tokens_per_item(const Recipe& recipe);

// These are rows of the data set. Each prompt makes several completions.
double samples_per_item(const Recipe& recipe);

BatchLengths mean_lengths(const Recipe& recipe, Count items);

// Each item takes this many times the tokens that it takes alone.
double padding_growth(const Recipe& recipe, Count items);

// Those of the largest micro-batch among `run_items` in all, in the median run.
BatchLengths worst_lengths(const Recipe& recipe, Count items, double run_items);

// Whether a micro-batch's sequences differ in length within one tensor.
bool has_padding(const Recipe& recipe, Count items);

// The items that a rank evaluates at once, or 0 if the run has no evaluation.
Count evaluation_batch(const Workload& workload);

// How much longer the passes take, for waiting on the rank with the longest batch.
double batch_wait(const Workload& workload);

}  // namespace meshplan
