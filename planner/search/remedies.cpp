#include "planner/search/remedies.hpp"

#include <cmath>

#include "base/messages/plan.hpp"
#include "model/arch/limits.hpp"
#include "planner/search/rollout_search.hpp"

namespace meshplan {
namespace {

// It is assumed that more than this many times the nodes is another job, not a small change.
constexpr Count kMostGrowth = 256;

// Host memory is proposed in steps of this size.
constexpr Bytes kHostStep = 64 * kGiB;

std::vector<Change> open_layout(const Job& job) {
  std::vector<Change> changes;
  if (job.layout.offload == Offload::none)
    changes.push_back({msg::remedy_offload, {{"layout.offload", kOpen}}});
  if (const Value* layout = job.document.find("layout")) {
    // The micro-batch is the first thing to give up.
    if (job.layout.micro_batch)
      changes.insert(changes.begin(),
                     {msg::remedy_open_key("layout.micro_batch"), {{"layout.micro_batch", kOpen}}});
    for (const Value& pin : layout->items)
      changes.push_back({msg::remedy_open_key(pin.path), {{pin.path, kOpen}}});
    changes.push_back({msg::remedy_open_layout, {{"layout", kOpen}}});
  }
  return changes;
}

// The search has tried those that the job leaves open.
std::vector<Change> pinned_switches(const Job& job, const Framework& framework) {
  const Strategy strategy = job.layout.strategy.value_or(Strategy::fsdp);
  const Switches off = switches_off(job, framework, strategy);
  const Switches open = open_switches(job, framework, strategy);
  std::vector<Change> changes;
  for (const SearchedSwitch which : all_of<SearchedSwitch>()) {
    if (off[which] && !open[which] && which != SearchedSwitch::keep_gathered)
      changes.push_back({title_of(which), {edit_of(which)}});
  }
  return changes;
}

std::vector<Change> more_host_memory(const Job& job, const std::stop_token& stop) {
  const Job roomy = edited(job, {{"cluster.host_memory_gib", kGibRange.most}});
  const std::optional<SearchResult> found = PlanSearch(roomy, stop).recommend();
  if (!found || found->memory.host <= job.cluster->node.host_memory) return {};
  const double gib = std::ceil(safe_host_memory(found->memory) / kHostStep) * (kHostStep / kGiB);
  return {{msg::remedy_host_memory(gib), {{"cluster.host_memory_gib", gib}}}};
}

std::vector<Change> other_frameworks(const Job& job, const Framework& framework) {
  std::vector<Change> changes;
  for (const FrameworkPtr& other : others_than(framework, job))
    changes.push_back({msg::remedy_framework(other->name), {{"training.framework", other->name}}});
  return changes;
}

}  // namespace

std::optional<Forecast> safe_forecast(const Job& given, const std::stop_token& stop) {
  const Job job = with_best_rollout(given, stop);
  PlanSearch plan_search(job, stop);
  const std::optional<SearchResult> found =
      plan_search.has_safe_fit() ? plan_search.recommend() : std::nullopt;
  return found && !found->tight ? std::optional(forecast(job, found->scenario, found->memory)) : std::nullopt;
}

std::vector<Remedy> find_remedies(const Job& job, const Framework& framework, const std::stop_token& stop) {
  std::vector<Remedy> remedies;
  for (const std::vector<Change>& changes :
       {open_layout(job), pinned_switches(job, framework), leaner_stacks(job, framework),
        other_frameworks(job, framework), lighter_recipes(job, framework), adapters(job),
        more_host_memory(job, stop), more_gpus(job, kMostGrowth), shorter_sequences(job)}) {
    for (const Change& change : changes) {
      const std::optional<Job> changed = edited_if_valid(job, change.edits);
      std::optional<Forecast> result = changed ? safe_forecast(*changed, stop) : std::nullopt;
      if (!result) continue;
      remedies.push_back({change.description, change.edits, std::move(*result)});
      break;
    }
  }
  return remedies;
}

}  // namespace meshplan
