#include "model/ops/block_inputs.hpp"
#include "model/training/chunk_ends.hpp"
#include "model/training/micro_batches.hpp"

#include <algorithm>
#include <cmath>

namespace meshplan {
namespace {

BlockLayout block_layout(const Workload& workload) {
  const Layout& layout = workload.layout;
  const auto is_tied = [](const Module& module) { return module.architecture->is_tied(); };
  return {.tp = layout.tp,
          .cp = layout.cp,
          .ep = layout.ep,
          .expert_tp = layout.expert_tp,
          .table_ranks = layout.tables == TableSharding::replicated ? 1 : workload.gpus,
          .sequence_parallel = layout.sequence_parallel && layout.tp > 1,
          .copies_tied_table = has_ends_apart(layout) && std::ranges::any_of(workload.task->modules, is_tied),
          .cp_kind = layout.cp_kind,
          .recompute = layout.recompute,
          .tables = layout.tables};
}

BatchShape shape_of(const Workload& workload, Count items, const BatchLengths& lengths) {
  const Recipe& recipe = workload.recipe;
  return {items,         lengths,      workload.stack.masks_padding && has_padding(recipe, items),
          recipe.images, recipe.image, recipe.audio_seconds};
}

std::optional<BatchShape> evaluated_shape(const Workload& workload) {
  const Recipe& recipe = workload.recipe;
  if (recipe.evaluation.samples == 0) return std::nullopt;
  const double all = real(recipe.evaluation.samples) / samples_per_item(recipe);
  const Count items = std::min(evaluation_batch(workload), static_cast<Count>(std::ceil(all)));
  return shape_of(workload, items, worst_lengths(recipe, items, all));
}

double scored_share_of(const Workload& workload) {
  const std::optional<Count> completion = workload.recipe.rollout.completion_len;
  return completion && workload.stack.scores_completions
             ? real(*completion) / real(workload.recipe.longest_sequence())
             : 1;
}

// The first layers of each chunk are recomputed, and a stage's chunks share its count between them.
std::vector<int> spared_blocks_of(const Workload& workload) {
  const Layout& layout = workload.layout;
  std::vector<int> spared;
  if (!layout.recompute_layers || layout.recompute != Recompute::full) return spared;
  const Architecture& model = workload.model();
  const Count head = std::ssize(model.blocks) - 1;
  Count first = model.tower_blocks + 1;
  Count chunk = 0;
  for_each_chunk_end(workload, model, [&](Count end) {
    const Count held = chunk++ / layout.pp;
    const Count own = (*layout.recompute_layers + layout.virtual_stages - 1 - held) / layout.virtual_stages;
    for (Count block = first + own; block < std::min(end, head); ++block)
      spared.push_back(static_cast<int>(block));
    first = std::max(first, end);
  });
  return spared;
}

}  // namespace

BlockInputs::BlockInputs(const Workload& workload)
    : batch(shape_of(workload, workload.layout.micro_batch,
                     mean_lengths(workload.recipe, workload.layout.micro_batch))),
      worst(worst_lengths(workload.recipe, workload.layout.micro_batch, workload.recipe.run_items)),
      evaluated(evaluated_shape(workload)),
      layout(block_layout(workload)),
      precision(workload.recipe.precision),
      optimizer(workload.recipe.optimizer),
      method(workload.recipe.method),
      lora(workload.recipe.lora),
      freeze_vision(workload.recipe.freeze_vision),
      storage(storage_of(workload)),
      stack(workload.stack),
      task(workload.recipe.task),
      scored_share(scored_share_of(workload)),
      spared_blocks(spared_blocks_of(workload)) {
  // These act between blocks, so layouts that differ in them share their tables.
  stack.allocator = Allocator::native;
  stack.sync_each_batch = stack.reshard_after_forward = true;
}

BlockInputs BlockInputs::least(const Workload& workload) {
  Workload plain = workload;
  plain.recipe.batches = nullptr;
  plain.recipe.evaluation = {};
  BlockInputs inputs(plain);
  inputs.batch.lengths = inputs.worst = mean_lengths(workload.recipe, 1);
  inputs.batch.sequences *=
      static_cast<Count>(std::ceil(padding_growth(workload.recipe, inputs.batch.sequences)));
  return inputs;
}

std::size_t BlockInputs::Hash::operator()(const BlockInputs& inputs) const {
  // The 64-bit prime of the FNV hash.
  constexpr std::size_t kPrime = 0x100000001b3;
  const auto mixed = [](auto... values) {
    std::size_t hash = 0;
    ((hash = (hash ^ static_cast<std::size_t>(values)) * kPrime), ...);
    return hash;
  };
  const BlockLayout& split = inputs.layout;
  return mixed(inputs.batch.sequences, split.tp, split.cp, split.ep, split.expert_tp, split.table_ranks,
               split.sequence_parallel, split.copies_tied_table, split.cp_kind, split.recompute, split.tables,
               inputs.stack.attention, inputs.stack.fused_loss, inputs.stack.master, inputs.stack.bucket,
               inputs.stack.launch / kMicrosecond);
}

}  // namespace meshplan
