// Parts that widen what passes from layer to layer: several residual streams, and an input for each layer.
#pragma once

#include "base/units.hpp"

namespace meshplan {

// One step in the upkeep of the model's `streams`, of which a branch sees only one.
struct StreamStep {
  enum class Kind : std::uint8_t {
    // Hyper-connections (Xie et al., 2025).
    copy,    // The embedding becomes every stream.
    weigh,   // Learned weights sum the streams into a branch's input.
    spread,  // The branch's output is added to each stream, as the streams are mixed.
    sum,     // Learned weights sum the streams for the head.
    // Alternating updates (Baykal et al., 2023).
    project,  // A linear layer makes each further stream from the embedding, or takes it back for the head.
    predict,  // Every stream is guessed from all of them, before the layer runs on one.
    correct,  // The layer's result corrects each guess.
  };
  Kind kind = Kind::copy;
  Count iterations = 0;  // Sinkhorn's normalisation of the mixing matrix takes this many.
  bool operator==(const StreamStep&) const = default;
};

// A second table, and a projection of the embedding, give each token an input for every layer.
struct LayerEmbeddings {
  Count vocab = 0;
  Count layers = 0;
  Count width = 0;
  bool operator==(const LayerEmbeddings&) const = default;
};

// A residual branch through a narrow vector, with a norm on its output.
struct NarrowBranch {
  Count width = 0;
  bool gates_layer_input = false;  // The vector is a gate for this layer's share of LayerEmbeddings.
  bool operator==(const NarrowBranch&) const = default;
};

}  // namespace meshplan
