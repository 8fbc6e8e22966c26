#pragma once

#include "exec/worker/runtime/data.hpp"
#include "exec/worker/runtime/weights.hpp"

namespace meshplan::worker {

// Writes one process's weights, their gradients and the first batch as a safetensors file, so that another
// implementation can be held against this one. Names are "BLOCK.MODULE.ROLE", with ".experts" and ".grad"
// where they apply.
void dump(const std::string& path, const std::deque<Weight>& weights, const Data& data, const Rank& rank);

}  // namespace meshplan::worker
