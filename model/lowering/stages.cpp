#include "model/lowering/stages.hpp"

#include "model/training/rules.hpp"

namespace meshplan {
namespace {

// Each of these calls `close(end)` for each chunk in turn, where blocks are numbered within the model.
void split_by_count(const Architecture& model, Count count, auto close) {
  const Count layers = model.layers();
  const Count slots = most_chunks(model);
  Count end = model.tower_blocks;
  for (Count i = 0; i < count; ++i) {
    const bool is_last = i == count - 1;
    // Where layers do not divide, the embedding and the head each take a slot. Spare blocks go just before
    // the last chunk, because the first holds the most activations and the last has the head.
    end += layers % count == 0 ? layers / count + (i == 0 ? 1 : 0) + (is_last ? 1 : 0)
                               : slots / count + (!is_last && i >= count - 1 - slots % count ? 1 : 0);
    close(end);
  }
}

void split_as_given(const Architecture& model, const std::vector<Count>& layers, auto close) {
  Count end = model.tower_blocks + 1;
  for (const Count& count : layers) close(end += count + (&count == &layers.back() ? 1 : 0));
}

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
    if (!workload.stage_layers.empty() && model.layers() == workload.model().layers()) {
      split_as_given(model, workload.stage_layers, close);
    } else if (workload.stack.stage_split == StageSplit::cost) {
      // The phases of one module must be cut alike, so all are weighed as its last one.
      split_by_cost(model, std::span(work.kinds).subspan(work.blocks[phase.first + phase.to_weights]), count,
                    close);
    } else {
      split_by_count(model, count, close);
    }
  }
  return chunks;
}

}  // namespace meshplan
