// What becomes of the samples' tokens under a layout.
#pragma once

#include "planner/job/job.hpp"
#include "sim/prediction.hpp"

namespace meshplan {

// The same layout with its samples packed.
struct PackedAlternative {
  Count global_batch = 0;  // These are rows, with about as many real tokens as the job's own batch.
  Count micro_batch = 0;
  double saving = 0;  // This share of the time for the same tokens is saved. It may be negative.
};

struct DataUse {
  double padding = 0;  // This is a share of the tokens that are computed.
  double truncated_tokens = 0;
  double truncated_sequences = 0;
  double wait = 0;  // This share of the passes' time goes to waiting for the longest batch.

  // These are one micro-batch's tokens, with padding. One run in ten meets the last.
  double mean_batch = 0;
  double worst_batch = 0;
  double unlucky_batch = 0;

  std::optional<PackedAlternative> packed;  // None if the job packs already, or could not.
};

// None where every sample is full length.
std::optional<DataUse> data_use(const Job& job, const Prediction& prediction);

Messages data_notes(const Job& job, const Prediction& prediction, const DataUse& use);

}  // namespace meshplan
