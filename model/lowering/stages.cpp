#include "model/lowering/stages.hpp"

#include <algorithm>

namespace meshplan {
namespace {

std::vector<Chunk> by_count(int blocks, int count) {
  const int layers = blocks - 2;
  std::vector<Chunk> chunks(count);
  int end = 0;
  for (int i = 0; i < count; ++i) {
    const bool is_last = i == count - 1;
    // Where layers do not divide, the embedding and the head each take a slot. Spare blocks go just before
    // the last chunk, because the first holds the most activations and the last has the head.
    const int size = layers % count == 0
                         ? layers / count + (i == 0 ? 1 : 0) + (is_last ? 1 : 0)
                         : blocks / count + (!is_last && i >= count - 1 - blocks % count ? 1 : 0);
    chunks[i] = {end, end + size};
    end += size;
  }
  return chunks;
}

// A chunk closes on the block that takes the running cost past its share.
std::vector<Chunk> by_cost(const Architecture& model, const ModelWork& work, int count) {
  std::vector<double> costs;
  for (const BlockWork& block : work) {
    double cost = 0;
    for (const StreamOp& step : block.forward) {
      if (const auto* gemm = std::get_if<Gemm>(&step)) cost += gemm->flops().value();
    }
    costs.push_back(cost);
  }
  double total = 0;
  for (const int kind : model.blocks) total += costs[kind];
  const int blocks = static_cast<int>(model.blocks.size());
  std::vector<Chunk> chunks;
  int end = 0;
  double running = 0;
  for (int i = 1; i < count; ++i) {
    const int first = end;
    while (end == first || end <= model.tower_blocks ||
           (running <= total * i / count && end < blocks - (count - i))) {
      running += costs[model.blocks[end++]];
    }
    chunks.push_back({first, end});
  }
  chunks.push_back({end, blocks});
  return chunks;
}

}  // namespace

std::vector<Chunk> split_into_chunks(const Workload& workload, const ModelWork& work) {
  const auto count = static_cast<int>(workload.layout.chunks());
  if (workload.stack.stage_split == StageSplit::cost) return by_cost(workload.model(), work, count);
  const int tower = workload.model().tower_blocks;
  std::vector<Chunk> chunks = by_count(static_cast<int>(workload.model().blocks.size()) - tower, count);
  for (Chunk& chunk : chunks) chunk = {chunk.first > 0 ? chunk.first + tower : 0, chunk.end + tower};
  return chunks;
}

}  // namespace meshplan
