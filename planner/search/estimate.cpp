#include "planner/search/estimate.hpp"

#include <algorithm>
#include <ranges>

#include "base/messages/common.hpp"
#include "base/messages/plan.hpp"
#include "model/arch/divisors.hpp"
#include "model/training/rules.hpp"
#include "sim/simulation.hpp"

namespace meshplan {
namespace {

using Changes = std::vector<Change>;

// With the layout kept, more than this many times the nodes help little.
constexpr Count kMostGrowthOfLayout = 8;

Changes smaller_micro_batches(const Workload& workload) {
  Changes changes;
  std::vector<Count> sizes = divisors(workload.layout.micro_batch * workload.micro_batches());
  std::ranges::sort(sizes, std::greater());
  for (const Count size : sizes) {
    if (size < workload.layout.micro_batch)
      changes.push_back({msg::remedy_micro_batch(size), {{"layout.micro_batch", size}}});
  }
  return changes;
}

Changes more_recomputation(const Workload& workload) {
  Changes changes;
  const Layout& layout = workload.layout;
  if (layout.recompute_layers)
    changes.push_back({msg::remedy_recompute(Recompute::full), {{"layout.recompute_layers", kOpen}}});
  for (const Recompute policy : all_of<Recompute>()) {
    if (policy > layout.recompute && workload.framework->recompute[policy])
      changes.push_back({msg::remedy_recompute(policy), {{"layout.recompute", policy}}});
  }
  return changes;
}

// Another library reduces gradients in a dtype and at a time of its own, which a job may have pinned.
JobEdits to_strategy(const Workload& workload, Strategy strategy) {
  JobEdits edits{{"layout.strategy", strategy}};
  if (workload.layout.strategy == Strategy::hsdp) edits.emplace_back("layout.shard_group", kOpen);
  const Stack usual = resolve(workload.framework->strategies[strategy].stack, workload.recipe, strategy, {});
  if (usual.reduce_dtype != workload.stack.reduce_dtype)
    edits.emplace_back("training.reduce_dtype", usual.reduce_dtype);
  if (usual.overlap != workload.stack.overlap) edits.emplace_back("training.overlap", usual.overlap);
  return edits;
}

Changes more_sharding(const Workload& workload) {
  Changes changes;
  const Strategy own = workload.layout.strategy;
  const auto sharded = [](Strategy strategy) {
    const auto& traits = traits_of(strategy);
    return std::ranges::count(std::array{traits.optimizer, traits.gradients, traits.weights}, true);
  };
  for (const Strategy strategy : {Strategy::zero1, Strategy::zero2, Strategy::fsdp, Strategy::zero3}) {
    const bool shards_more =
        sharded(strategy) > sharded(own) || (own == Strategy::hsdp && strategy == Strategy::fsdp);
    if (!shards_more || !workload.framework->strategies[strategy].runs || workload.gpus == 1) continue;
    changes.push_back({msg::verbatim(title_of(strategy)), to_strategy(workload, strategy)});
  }
  return changes;
}

Changes more_offload(const Workload& workload) {
  Changes changes;
  // A strategy without offload gives way to the one that has the most.
  const auto& strategies = workload.framework->strategies;
  for (const Offload offload : {Offload::optimizer, Offload::all}) {
    if (offload <= workload.layout.offload) continue;
    Change change{offload == Offload::all ? msg::remedy_offload_all : msg::remedy_offload_optimizer,
                  {{"layout.offload", offload}}};
    if (!strategies[workload.layout.strategy].offload[offload]) {
      if (!strategies[Strategy::zero3].offload[offload] || workload.layout.strategy == Strategy::hsdp)
        continue;
      change.description = msg::remedy_under_strategy(change.description, title_of(Strategy::zero3));
      std::ranges::move(to_strategy(workload, Strategy::zero3), std::back_inserter(change.edits));
    }
    changes.push_back(std::move(change));
  }
  return changes;
}

// These leave the training the same. Each list is of one kind, and the least disturbing kind comes first.
std::vector<Changes> harmless_changes(const Job& job, const Workload& workload) {
  std::vector<Changes> kinds{smaller_micro_batches(workload)};
  Switches off = switches_off(job, *workload.framework, workload.layout.strategy);
  // Eager attention has a change of its own.
  if (workload.stack.attention == AttentionKind::eager) off[SearchedSwitch::flash_attention] = false;
  const auto add = [&](SearchedSwitch which) {
    if (off[which]) kinds.push_back({{title_of(which), {edit_of(which)}}});
  };
  using enum SearchedSwitch;
  for (const SearchedSwitch which : {expandable_segments, fused_optimizer, sync_each_batch, fused_loss,
                                     fused_kernels, model_kernels, flash_attention})
    add(which);
  for (const Change& change : leaner_stacks(job, *workload.framework)) kinds.push_back({change});
  kinds.push_back(more_recomputation(workload));
  kinds.push_back(more_sharding(workload));
  if (workload.layout.recompute == Recompute::full) add(offload_activations);
  kinds.push_back(more_offload(workload));
  std::erase_if(kinds, [](const Changes& each) { return each.empty(); });
  return kinds;
}

Change together(const Changes& changes) {
  Change all;
  Messages descriptions;
  for (const Change& change : changes) {
    descriptions.push_back(change.description);
    all.edits.insert(all.edits.end(), change.edits.begin(), change.edits.end());
  }
  all.description = descriptions.front();
  for (const Message& more : descriptions | std::views::drop(1))
    all.description = msg::remedy_with(all.description, more);
  return all;
}

class Trials {
 public:
  Trials(const Job& job, const Workload& workload) : job_(job), must_run_(!framework_refusal(workload)) {}

  // The changed job, if its layout fits safely.
  [[nodiscard]] std::optional<Job> safe_job(const Change& change) const {
    std::optional<Job> changed = edited_if_valid(job_, change.edits);
    if (!changed || changed->recipe.global_batch != job_.recipe.global_batch) return std::nullopt;
    const Cluster& cluster = *changed->cluster;
    const Scenario scenario =
        scenario_of(*changed, home_framework(*changed), plain_layout(changed->layout, cluster));
    if (check(scenario) || (must_run_ && framework_refusal(scenario.workload))) return std::nullopt;
    const auto blocks = std::make_shared<const LayoutBound>(scenario, network_rate(cluster));
    const bool fits = is_safe(blocks->bound(scenario).memory, cluster.node) &&
                      is_safe(Simulation(scenario, blocks).memory(), cluster.node);
    return fits ? changed : std::nullopt;
  }

  // The first of the changes that fits, each made on top of `base`.
  void add_first(const Changes& changes, std::vector<Remedy>& remedies, const Changes& base = {}) const {
    for (const Change& change : changes) {
      Changes all = base;
      all.push_back(change);
      if (!safe_job(together(all))) continue;
      // What the last change makes needless goes again, the most disturbing first.
      for (std::size_t i = base.size(); i-- > 0;) {
        Changes fewer = all;
        fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
        if (safe_job(together(fewer))) all = std::move(fewer);
      }
      const Change whole = together(all);
      Job changed = edited(job_, whole.edits);
      // The resolved job names its storage, and must get the same remedies.
      changed.run.storage_rate = storage_rate(job_);
      remedies.push_back({whole.description, whole.edits, forecast(changed, plain_scenario(changed))});
      return;
    }
  }

 private:
  const Job& job_;
  bool must_run_;
};

std::vector<Remedy> remedies_for(const Job& job, const Workload& workload) {
  const Trials trials(job, workload);
  std::vector<Remedy> remedies;
  // Until there is a remedy, a change is also made on top of the largest of those before it.
  Changes base;
  for (const Changes& changes : harmless_changes(job, workload)) {
    trials.add_first(changes, remedies);
    if (remedies.empty() && !base.empty()) trials.add_first(changes, remedies, base);
    // Offload is too slow to build on.
    if (changes.back().edits.front().key != "layout.offload") base.push_back(changes.back());
  }
  if (!remedies.empty()) base.clear();
  for (const Changes& changes : {lighter_recipes(job, *workload.framework), adapters(job),
                                 more_gpus(job, kMostGrowthOfLayout), shorter_sequences(job)})
    trials.add_first(changes, remedies, base);
  return remedies;
}

}  // namespace

Estimate estimate(const Job& job) {
  Estimate result{forecast(job, plain_scenario(job))};
  const Prediction& prediction = result.forecast.prediction;
  if (!is_safe(prediction.memory, job.cluster->node))
    result.remedies = remedies_for(job, prediction.scenario.workload);
  return result;
}

}  // namespace meshplan
