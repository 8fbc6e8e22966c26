#include "model/ops/block_inputs.hpp"

#include <algorithm>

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
          .copies_tied_table = layout.pp > 1 && std::ranges::any_of(workload.task->modules, is_tied),
          .cp_kind = layout.cp_kind,
          .recompute = layout.recompute,
          .tables = layout.tables};
}

}  // namespace

BlockInputs::BlockInputs(const Workload& workload)
    : batch{workload.layout.micro_batch, workload.recipe.longest_sequence(), workload.recipe.images,
            workload.recipe.image},
      layout(block_layout(workload)),
      precision(workload.recipe.precision),
      optimizer(workload.recipe.optimizer),
      method(workload.recipe.method),
      lora(workload.recipe.lora),
      freeze_vision(workload.recipe.freeze_vision),
      storage(storage_of(workload)),
      stack(workload.stack),
      task(workload.recipe.task) {}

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
               inputs.stack.attention, inputs.stack.master, inputs.stack.bucket,
               inputs.stack.launch / kMicrosecond);
}

}  // namespace meshplan
