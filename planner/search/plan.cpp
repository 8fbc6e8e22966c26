#include "planner/search/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/messages/plan.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/search/rollout_search.hpp"

namespace meshplan {
namespace {

using FrameworkPtr = PlanSearch::FrameworkPtr;

// A smaller difference in speed would be worded as 0%.
constexpr double kLeastShownShare = 0.005;

// A family is searched in the chosen framework if that runs it, and otherwise in the others.
std::vector<FrameworkPtr> frameworks_for(PlanSearch& plan_search, const FrameworkPtr& chosen, Family family) {
  if (plan_search.search(chosen, family).has_layouts()) return {chosen};
  std::vector<FrameworkPtr> others = plan_search.alternatives();
  others.push_back(plan_search.home());
  return others;
}

std::optional<SearchResult> best_of(PlanSearch& plan_search, const std::vector<FrameworkPtr>& frameworks,
                                    Family family) {
  std::optional<SearchResult> best;
  for (const FrameworkPtr& framework : frameworks) {
    const std::optional<SearchResult>& found =
        plan_search.search(framework, family).best(best && !best->tight ? best->step : kForever);
    if (found && (!best || found->beats(*best))) best = found;
  }
  return best;
}

Rejection reject(const Job& job, PlanSearch& plan_search, const std::vector<FrameworkPtr>& frameworks,
                 Family family) {
  const Node& node = job.cluster->node;
  std::optional<SearchResult> least;
  for (const FrameworkPtr& framework : frameworks) {
    const std::optional<SearchResult> found = plan_search.search(framework, family).smallest();
    if (found && (!least || fullness(found->memory, node) < fullness(least->memory, node))) least = found;
  }
  if (!least) return {family, describe_absence(job, plan_search.home(), family)};
  const Workload& workload = least->scenario.workload;
  if (!limit_of(least->memory, node)) return {family, msg::plan_fits_only_under(workload.framework->name)};
  const auto& does_not_fit =
      workload.layout.offload == Offload::none ? msg::plan_does_not_fit : msg::plan_does_not_fit_with_offload;
  return {family, does_not_fit(describe_overflow(least->memory, node)), least->memory};
}

const std::string& framework_name(const SearchResult& result) {
  return result.scenario.workload.framework->name;
}

Message why_it_lost(const SearchResult& loser, const SearchResult& winner) {
  const double ratio = loser.step / winner.step;
  if (ratio >= 1 + kLeastShownShare) return msg::verdict_slower(Percent{ratio - 1});
  const Message speed =
      ratio > 1 - kLeastShownShare ? msg::verdict_as_fast() : msg::verdict_faster(Percent{1 / ratio - 1});
  if (loser.tight && !winner.tight) return msg::verdict_but_tight(speed);
  if (framework_name(loser) == framework_name(winner)) return msg::verdict_but_less_simple(speed);
  return msg::verdict_but_needs(speed, framework_name(loser));
}

Message why_it_won(const SearchResult& winner, const std::vector<SearchResult>& others,
                   PlanSearch& plan_search) {
  const std::string& framework = framework_name(winner);
  if (const FrameworkPtr home = plan_search.home(); framework != home->name) {
    const std::optional<SearchResult> at_home = plan_search.pick(home);
    if (!at_home) return msg::verdict_nothing_fits_under(framework, home->name);
    if (at_home->tight && !winner.tight) return msg::verdict_only_tight_under(framework, home->name);
    return msg::verdict_times_as_fast(fmt::format("{:.1f}", at_home->step / winner.step), framework,
                                      home->name);
  }
  if (others.empty()) return msg::verdict_only_family;
  const auto faster = std::ranges::find_if(others, [&](const SearchResult& other) {
    return other.step < winner.step && framework_name(other) == framework;
  });
  if (faster == others.end()) return msg::verdict_fastest_under(framework);
  if (faster->tight && !winner.tight) return msg::verdict_fastest_with_room;
  return msg::verdict_simplest_within(Percent{kSimplerWithin - 1});
}

void explain_failure(const Job& job, const PlanSearch& plan_search, Plan& result) {
  const Node& node = job.cluster->node;
  const Rejection* nearest = nullptr;
  double least = 0;
  for (const Rejection& rejection : result.rejected) {
    if (!rejection.memory || (nearest != nullptr && fullness(*rejection.memory, node) >= least)) continue;
    nearest = &rejection;
    least = fullness(*rejection.memory, node);
  }
  result.shortfall = nearest != nullptr ? msg::plan_nothing_fits(title_of(nearest->family), Percent{least})
                                        : msg::plan_no_layout(plan_search.home()->name);
  result.remedies = find_remedies(job, plan_search);
}

}  // namespace

Plan plan(const Job& given, OnOneNode one_node, const std::stop_token& stop) {
  const Job job = with_best_rollout(given, stop);
  PlanSearch plan_search(job, stop);
  const std::optional<SearchResult> winner = plan_search.recommend();
  const FrameworkPtr chosen = winner ? winner->scenario.workload.framework : plan_search.home();
  Plan result;
  std::vector<SearchResult> others;
  for (const Family family : all_of<Family>()) {
    if (winner && family == family_of(winner->scenario.workload.layout)) continue;
    const std::vector<FrameworkPtr> frameworks = frameworks_for(plan_search, chosen, family);
    const std::optional<SearchResult> found =
        winner ? best_of(plan_search, frameworks, family) : std::nullopt;
    if (found) {
      others.push_back(*found);
    } else {
      result.rejected.push_back(reject(job, plan_search, frameworks, family));
    }
  }
  result.effort = plan_search.effort();
  const std::optional<Problem> problem =
      check(scenario_of(job, chosen, plain_layout(job.layout, *job.cluster)));
  if (!winner) {
    if (problem && result.effort.layouts == 0) job.refuse(*problem);
    explain_failure(job, plan_search, result);
    return result;
  }
  if (problem && problem->key == "training.global_batch") {
    result.notes.push_back(msg::plan_batch_rules_out_ddp(describe({}, *problem)));
  }
  std::ranges::stable_sort(others, &SearchResult::beats);
  result.choices.push_back({forecast(job, winner->scenario), why_it_won(*winner, others, plan_search)});
  for (const SearchResult& other : others)
    result.choices.push_back({forecast(job, other.scenario), why_it_lost(other, *winner)});
  if (job.cluster->nodes() > 1 && one_node == OnOneNode::plan) {
    result.on_one_node = safe_forecast(edited(job, {{"cluster.nodes", 1},
                                                    {"training.framework", chosen->name},
                                                    {"training.global_batch", job.recipe.global_batch}}));
  }
  return result;
}

}  // namespace meshplan
