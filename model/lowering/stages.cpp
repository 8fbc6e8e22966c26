#include "model/lowering/stages.hpp"

#include "model/training/chunk_ends.hpp"

namespace meshplan {
namespace {

// A chunk closes on the block that takes the running cost past its share.
void split_by_cost(const Architecture& model, std::span<const BlockWork> kinds, Count count, auto close) {
  std::vector<double> costs(model.kinds.size());
  for (std::size_t kind = 0; kind < costs.size(); ++kind) {
    for (const StreamOp& op : kinds[kind].forward) {
      if (const auto* gemm = std::get_if<Gemm>(&op)) costs[kind] += gemm->flops().value();
    }
  }
  double total = 0;
  for (const int kind : model.blocks) total += costs[kind];
  const Count blocks = std::ssize(model.blocks);
  Count end = 0;
  double running = 0;
  for (Count i = 1; i < count; ++i) {
    const Count first = end;
    while (end == first || end <= model.tower_blocks ||
           (running <= total * real(i) / real(count) && end < blocks - (count - i))) {
      running += costs[model.blocks[end++]];
    }
    close(end);
  }
  close(blocks);
}

}  // namespace

Chunks split_into_chunks(const Workload& workload, const ModelWork& work) {
  const Count count = workload.layout.chunks();
  Chunks chunks{std::ssize(work.phases), std::vector<Chunk>(count * work.phases.size())};
  for (Count index = 0; index < chunks.phases; ++index) {
    const PhaseWork& phase = work.phases[index];
    const Architecture& model = *workload.task->modules[phase.phase.module].architecture;
    const auto close = [&, at = index, first = phase.first](Count end) mutable {
      chunks.all[at] = {first, phase.first + static_cast<int>(end)};
      first = chunks.all[at].end;
      at += chunks.phases;
    };
    if (workload.stack.stage_split == StageSplit::cost && !has_given_chunks(workload, model)) {
      // The phases of one module must be cut alike, so all are weighed as its last one.
      split_by_cost(model, std::span(work.kinds).subspan(work.blocks[phase.first + phase.to_weights]), count,
                    close);
    } else {
      for_each_chunk_end(workload, model, close);
    }
  }
  return chunks;
}

}  // namespace meshplan
