#include "planner/search/remedies.hpp"

#include <bit>
#include <cmath>

#include "base/messages/plan.hpp"
#include "base/messages/tasks.hpp"
#include "model/arch/limits.hpp"
#include "planner/search/rollout_search.hpp"

namespace meshplan {
namespace {

// The limits of a remedy are all assumed. A shorter sequence than this trains nothing of use.
constexpr Count kShortestSequence = 128;

// More than this many times the nodes is another job, not a small change.
constexpr Count kMostGrowth = 256;

// Host memory is proposed in steps of this size.
constexpr Bytes kHostStep = 64 * kGiB;

// Counts of nodes are tried one by one up to twice this, and then this many for each doubling.
constexpr Count kSizesPerDoubling = 4;

struct Change {
  Message description;
  JobEdits edits;
};

// Each list goes from the smallest change of its kind to the largest.
std::vector<Change> adapters(const Job& job) {
  std::vector<Change> changes;
  if (!job.model.architecture->is_transformer()) return changes;
  if (job.recipe.method == Method::full)
    changes.push_back({msg::remedy_lora, {{"training.method", Method::lora}}});
  if (job.recipe.method == Method::qlora) return changes;
  changes.push_back({msg::remedy_qlora, {{"training.method", Method::qlora}}});
  if (job.recipe.base_dtype) changes.back().edits.emplace_back("training.base_dtype", kOpen);
  return changes;
}

std::vector<Change> open_layout(const Job& job) {
  std::vector<Change> changes;
  if (job.layout.offload == Offload::none)
    changes.push_back({msg::remedy_offload, {{"layout.offload", kOpen}}});
  if (const Value* layout = job.document.find("layout")) {
    for (const Value& pin : layout->items)
      changes.push_back({msg::remedy_open_key(pin.path), {{pin.path, kOpen}}});
    changes.push_back({msg::remedy_open_layout, {{"layout", kOpen}}});
  }
  return changes;
}

std::vector<Change> more_host_memory(const Job& job) {
  const Job roomy = edited(job, {{"cluster.host_memory_gib", kGibRange.most}});
  const std::optional<SearchResult> found = PlanSearch(roomy).recommend();
  if (!found || found->memory.host <= job.cluster->node.host_memory) return {};
  const double gib = std::ceil(safe_host_memory(found->memory) / kHostStep) * (kHostStep / kGiB);
  return {{msg::remedy_host_memory(gib), {{"cluster.host_memory_gib", gib}}}};
}

std::vector<Change> more_gpus(const Job& job) {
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
       nodes <= kMostGrowth * cluster.nodes() && real(nodes * per_node) <= kGpuRange.most;
       nodes = next(nodes)) {
    Change change{msg::remedy_nodes(nodes), {{"cluster.nodes", nodes}}};
    // Left to its default, the size of an unnamed node would grow with the count.
    if (cluster.node.name.empty()) change.edits.emplace_back("cluster.gpus_per_node", per_node);
    changes.push_back(std::move(change));
  }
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

std::vector<Change> lighter_recipes(const Job& job) {
  std::vector<Change> changes;
  if (attention_of(job, *home_framework(job)) == AttentionKind::eager) {
    changes.push_back({msg::remedy_flash_attention, {{"training.attention", AttentionKind::flash2}}});
  }
  if (job.model.architecture->has_tower() && !job.recipe.freeze_vision) {
    changes.push_back({msg::remedy_freeze_vision, {{"training.freeze_vision", true}}});
  }
  if (job.stack[&Stack::fused_loss] != true)
    changes.push_back({msg::remedy_fused_loss, {{"training.fused_loss", true}}});
  if (job.recipe.optimizer == Optimizer::adamw)
    changes.push_back({msg::remedy_adamw_8bit, {{"training.optimizer", Optimizer::adamw_8bit}}});
  return changes;
}

// These leave what is learned the same.
std::vector<Change> leaner_stacks(const Job& job) {
  std::vector<Change> changes;
  const Stack stack = workload_of(job, home_framework(job), {}).stack;
  if (!stack.sync_each_batch)
    changes.push_back({msg::remedy_sync_each_batch, {{"stack.sync_each_batch", true}}});
  if (job.recipe.generates() && !stack.engine_sleeps)
    changes.push_back({msg::remedy_engine_sleeps, {{"stack.engine_sleeps", true}}});
  if (job.recipe.task == TaskKind::dpo && job.recipe.reference_or_default() == Reference::model)
    changes.push_back({msg::remedy_precompute_reference, {{"training.reference", Reference::precomputed}}});
  return changes;
}

std::vector<Change> other_frameworks(const Job& job, const PlanSearch& plan_search) {
  std::vector<Change> changes;
  if (!job.framework) return changes;
  for (const auto& framework : plan_search.alternatives()) {
    changes.push_back({msg::remedy_framework(framework->name), {{"training.framework", framework->name}}});
  }
  return changes;
}

}  // namespace

std::optional<Forecast> safe_forecast(const Job& given) {
  const Job job = with_best_rollout(given);
  PlanSearch plan_search(job);
  const std::optional<SearchResult> found =
      plan_search.has_safe_fit() ? plan_search.recommend() : std::nullopt;
  return found ? std::optional(forecast(job, found->scenario)) : std::nullopt;
}

std::vector<Remedy> find_remedies(const Job& job, const PlanSearch& plan_search) {
  std::vector<Remedy> remedies;
  for (const std::vector<Change>& changes :
       {open_layout(job), leaner_stacks(job), other_frameworks(job, plan_search), lighter_recipes(job),
        adapters(job), more_host_memory(job), more_gpus(job), shorter_sequences(job)}) {
    for (const Change& change : changes) {
      std::optional<Forecast> result = safe_forecast(edited(job, change.edits));
      if (!result) continue;
      remedies.push_back({change.description, change.edits, std::move(*result)});
      break;
    }
  }
  return remedies;
}

}  // namespace meshplan
