// Which blocks each chunk of a pipeline holds. Chunk c runs on stage c % pp.
#pragma once

#include <vector>

#include "model/ops/block_work.hpp"

namespace meshplan {

struct Chunk {
  int first = 0;
  int end = 0;
};

std::vector<Chunk> split_into_chunks(const Workload& workload, const ModelWork& work);

}  // namespace meshplan
