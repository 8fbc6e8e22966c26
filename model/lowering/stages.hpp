// Which blocks each chunk of a pipeline holds. The schedule says which stage holds each chunk.
#pragma once

#include <span>
#include <vector>

#include "model/ops/block_work.hpp"

namespace meshplan {

// Blocks [first, end) of one phase.
struct Chunk {
  int first = 0;
  int end = 0;
};

// Every phase is cut into as many chunks, and a forward pass runs those of one number one after another.
struct Chunks {
  Count phases = 1;
  std::vector<Chunk> all;

  [[nodiscard]] std::span<const Chunk> operator[](Count chunk) const {
    return std::span(all).subspan(chunk * phases, phases);
  }
};

Chunks split_into_chunks(const Workload& workload, const ModelWork& work);

}  // namespace meshplan
