#include "planner/search/changes.hpp"

#include <bit>

#include "base/messages/plan.hpp"
#include "base/messages/tasks.hpp"
#include "model/arch/limits.hpp"

namespace meshplan {
namespace {

// It is assumed that a shorter sequence than this trains nothing of use.
constexpr Count kShortestSequence = 128;

// Counts of nodes are tried one by one up to twice this, and then this many for each doubling.
constexpr Count kSizesPerDoubling = 4;

}  // namespace

std::optional<Job> edited_if_valid(const Job& job, const JobEdits& edits) {
  try {
    return edited(job, edits);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Message title_of(SearchedSwitch which) {
  constexpr EnumMap<SearchedSwitch, const MessageKindOf<0>*> kTitles{
      {&msg::switch_fused_loss, &msg::switch_fused_kernels, &msg::switch_model_kernels,
       &msg::switch_flash_attention, &msg::switch_fused_optimizer, &msg::switch_expandable_segments,
       &msg::switch_sync_each_batch, &msg::switch_keep_gathered, &msg::switch_offload_activations}};
  return (*kTitles[which])();
}

std::vector<Change> leaner_stacks(const Job& job, const Framework& framework) {
  std::vector<Change> changes;
  if (job.model.architecture->is_transformer() && attention_of(job, framework) == AttentionKind::eager)
    changes.push_back({msg::remedy_flash_attention, {{"training.attention", AttentionKind::flash2}}});
  const bool sleeps =
      job.stack[&Stack::engine_sleeps].value_or(framework.strategies[Strategy::ddp].stack.engine_sleeps);
  if (job.recipe.generates() && !sleeps)
    changes.push_back({msg::remedy_engine_sleeps, {{"stack.engine_sleeps", true}}});
  if (job.recipe.task == TaskKind::dpo && job.recipe.reference_or_default() == Reference::model)
    changes.push_back({msg::remedy_precompute_reference, {{"training.reference", Reference::precomputed}}});
  return changes;
}

std::vector<Change> lighter_recipes(const Job& job, const Framework& framework) {
  std::vector<Change> changes;
  if (job.model.architecture->has_tower() && !job.recipe.freeze_vision)
    changes.push_back({msg::remedy_freeze_vision, {{"training.freeze_vision", true}}});
  // bitsandbytes has the 8-bit optimizers, as it has QLoRA.
  if (job.recipe.optimizer == Optimizer::adamw && job.recipe.method == Method::full &&
      framework.methods[Method::qlora])
    changes.push_back({msg::remedy_adamw_8bit, {{"training.optimizer", Optimizer::adamw_8bit}}});
  return changes;
}

std::vector<Change> adapters(const Job& job) {
  std::vector<Change> changes;
  if (!job.model.architecture->is_transformer() || job.recipe.task == TaskKind::pretrain) return changes;
  if (job.recipe.method == Method::full)
    changes.push_back({msg::remedy_lora, {{"training.method", Method::lora}}});
  if (job.recipe.method == Method::qlora) return changes;
  changes.push_back({msg::remedy_qlora, {{"training.method", Method::qlora}}});
  if (job.recipe.base_dtype) changes.back().edits.emplace_back("training.base_dtype", kOpen);
  return changes;
}

std::vector<Change> shorter_sequences(const Job& job) {
  std::vector<Change> changes;
  if (job.model.architecture->sample != SampleKind::sequence) return changes;
  for (Count length = job.recipe.seq_len / 2; length >= kShortestSequence; length /= 2) {
    changes.push_back({msg::remedy_seq_len(length), {{"training.seq_len", length}}});
  }
  return changes;
}

std::vector<Change> more_gpus(const Job& job, Count most_growth) {
  const Cluster& cluster = *job.cluster;
  const Count per_node = cluster.node.gpus;
  std::vector<Change> changes;
  for (Count gpus = cluster.gpus + 1; gpus <= per_node; ++gpus) {
    if (per_node % gpus == 0) changes.push_back({msg::remedy_gpus(gpus), {{"cluster.gpus", gpus}}});
  }
  const auto next = [](Count nodes) {
    const auto power_of_two = static_cast<Count>(std::bit_floor(static_cast<std::uint64_t>(nodes)));
    return nodes + std::max<Count>(1, power_of_two / kSizesPerDoubling);
  };
  for (Count nodes = next(cluster.nodes());
       nodes <= most_growth * cluster.nodes() && real(nodes * per_node) <= kGpuRange.most;
       nodes = next(nodes)) {
    Change change{msg::remedy_nodes(nodes), {{"cluster.nodes", nodes}}};
    // Left to its default, the size of an unnamed node would grow with the count.
    if (cluster.node.name.empty()) change.edits.emplace_back("cluster.gpus_per_node", per_node);
    changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace meshplan
