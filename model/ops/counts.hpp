// Sizes of a whole model, read from the same tables that the simulator prices.
#pragma once

#include "model/training/workload.hpp"

namespace meshplan {

struct ModelCounts {
  Count parameters = 0;  // These are the trained model's, without adapters, and a tied table counts once.
  Count trainable = 0;
  Flops flops;  // One sample's matrix products take these, forward and backward, without recomputation.
  Bytes saved;  // One sample's forward saves these for its backward, without recomputation.
};

// The layout plays no part. Flash attention counts what its mask leaves, and eager the whole square.
ModelCounts count_model(Workload workload);

// Those of a reference or a teacher count too.
double parameters_of_all_modules(const Workload& workload);

// Weights that train, at their most precise, and the optimizer's state. Frozen weights are not saved again.
Bytes checkpoint_size(Workload workload);

}  // namespace meshplan
