// What is kept for backward, and what is made again.
#pragma once

#include "model/ops/operation.hpp"

namespace meshplan {

// What a policy does with one operation.
struct RecomputeDecision {
  Bytes kept;      // It stays from forward to backward.
  Bytes restored;  // Rerunning makes it, and it lives until the operation's backward.
  bool reruns = false;
};

// `modules` are recomputed on their own, unless the policy checkpoints the whole layer.
std::vector<RecomputeDecision> recompute_decisions(const Operations& operations, Recompute policy,
                                                   const EnumMap<Submodule, bool>& modules,
                                                   bool keeps_every_product = false);

// Marks the operations from `first` on as one module.
inline void mark(Operations& operations, std::size_t first, Submodule module) {
  for (std::size_t i = first; i < operations.size(); ++i) operations[i].within[module] = true;
}

}  // namespace meshplan
