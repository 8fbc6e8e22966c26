#include "planner/search/plan.hpp"

#include <algorithm>

#include "base/messages/plan.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/search/rollout_search.hpp"
#include "planner/targets/tool_refusal.hpp"

namespace meshplan {
namespace {

// A smaller difference in speed would be worded as 0%.
constexpr double kLeastShownShare = 0.005;

// A plan that may not fit is shown if it is this many times as fast. It is a judgement.
constexpr double kWorthARisk = 1.05;

Rejection reject(const Job& job, Search& search, const FrameworkPtr& framework, Family family) {
  const Node& node = job.cluster->node;
  const std::optional<SearchResult> least = search.smallest();
  if (!least) {
    const auto refusal = [&](const Scenario& scenario) { return tool_refusal(job, scenario); };
    return {family, describe_absence(job, framework, family, refusal)};
  }
  if (!limit_of(least->memory, node))
    return {family, msg::plan_only_tight(chance_of(fit_probability(least->memory, node))), least->memory};
  const bool offloads = least->scenario.workload.layout.offload != Offload::none;
  const auto& does_not_fit = offloads ? msg::plan_does_not_fit_with_offload : msg::plan_does_not_fit;
  return {family, does_not_fit(describe_overflow(least->memory, node)), least->memory};
}

Message why_it_lost(const SearchResult& loser, Seconds winner) {
  const double ratio = loser.step / winner;
  if (ratio >= 1 + kLeastShownShare) return msg::verdict_slower(Percent{ratio - 1});
  return msg::verdict_but_less_simple(
      ratio > 1 - kLeastShownShare ? msg::verdict_as_fast() : msg::verdict_faster(Percent{1 / ratio - 1}));
}

Message why_it_won(const SearchResult& winner, const std::vector<SearchResult>& others) {
  if (others.empty()) return msg::verdict_only_family;
  const Seconds fastest = std::ranges::min_element(others, {}, &SearchResult::step)->step;
  if (fastest >= winner.step) return msg::verdict_fastest_under(winner.scenario.workload.framework->name);
  return msg::verdict_simplest_within(Percent{std::max(kSimplerWithin, winner.step / fastest) - 1});
}

Message why_nothing_fits(const Plan& result, const Node& node, const Framework& framework) {
  if (result.riskier) return msg::plan_nothing_safe(framework.name);
  const Rejection* nearest = nullptr;
  double least = 0;
  for (const Rejection& rejection : result.rejected) {
    if (!rejection.memory || (nearest != nullptr && fullness(*rejection.memory, node) >= least)) continue;
    nearest = &rejection;
    least = fullness(*rejection.memory, node);
  }
  return nearest != nullptr
             ? msg::plan_nothing_fits(title_of(nearest->family), Percent{least}, framework.name)
             : msg::plan_no_layout(framework.name);
}

// The best of each family but the winner's. Those without one are rejected.
std::vector<SearchResult> runners_up(const Job& job, PlanSearch& plan_search, const FrameworkPtr& framework,
                                     const std::optional<SearchResult>& winner, Plan& result) {
  std::vector<SearchResult> others;
  for (const Family family : all_of<Family>()) {
    if (winner && family == family_of(winner->scenario.workload.layout)) continue;
    Search& search = plan_search.search(framework, family);
    const std::optional<SearchResult>& found = winner && winner->tight ? search.best_tight() : search.best();
    if (found) {
      others.push_back(search.with_usual_allocator(search.finished(*found)));
    } else {
      result.rejected.push_back(reject(job, search, framework, family));
    }
  }
  std::ranges::stable_sort(others, {}, &SearchResult::step);
  return others;
}

FrameworkPtr framework_of_answer(PlanSearch& plan_search, const std::optional<SearchResult>& fit) {
  const std::vector<FrameworkPtr>& eligible = plan_search.candidates().eligible;
  const std::optional<SearchResult> found =
      fit || eligible.size() == 1 ? fit : plan_search.nearest_to_fitting();
  return found ? found->scenario.workload.framework : eligible.front();
}

}  // namespace

std::vector<Choice> next_best(const Job& given, const Forecast& best, std::size_t most,
                              const std::stop_token& stop) {
  const FrameworkCandidates candidates(given);
  const Job job = with_best_rollout(given, candidates, kForever, stop).value_or(given);
  const Workload& workload = best.prediction.scenario.workload;
  PlanSearch plan_search(job, candidates, stop);
  Search& search = plan_search.search(workload.framework, family_of(workload.layout));
  std::vector<Choice> choices;
  for (const SearchResult& each : search.ranked(most + 1)) {
    if (choices.size() == most || are_alike(each.scenario.workload.layout, workload.layout)) continue;
    const SearchResult found = search.with_usual_allocator(search.finished(each));
    choices.push_back({forecast(job, found.scenario), why_it_lost(found, best.prediction.time.step)});
  }
  return choices;
}

Plan plan(const Job& job, Extras extras, const std::stop_token& stop) {
  return plan(job, FrameworkCandidates(job), extras, stop);
}

Plan plan(const Job& given, const FrameworkCandidates& candidates, Extras extras,
          const std::stop_token& stop) {
  const Job job = with_best_rollout(given, candidates, kForever, stop).value_or(given);
  PlanSearch plan_search(job, candidates, stop);
  const std::optional<SearchResult> winner = plan_search.recommend();
  std::optional<SearchResult> riskier = winner ? std::nullopt : plan_search.best_tight(candidates.eligible);
  const FrameworkPtr framework = framework_of_answer(plan_search, winner ? winner : riskier);
  if (winner && !winner->tight && extras >= Extras::offers) {
    riskier = plan_search.best_tight({framework}, winner->score / kWorthARisk);
    if (riskier && riskier->step * kWorthARisk > winner->step) riskier.reset();
  }
  Plan result;
  if (riskier) result.riskier = forecast(job, riskier->scenario);
  const std::vector<SearchResult> others = runners_up(job, plan_search, framework, winner, result);
  result.effort = plan_search.effort();
  const std::optional<Problem> problem =
      check(scenario_of(job, framework, plain_layout(job.layout, *job.cluster)));
  if (!winner && problem && result.effort.layouts == 0) job.refuse(*problem);
  if ((!winner || winner->tight) && extras >= Extras::remedies)
    result.remedies = find_remedies(job, *framework, stop);
  if (!winner) {
    result.shortfall = why_nothing_fits(result, job.cluster->node, *framework);
    return result;
  }
  if (problem && problem->key == "training.global_batch")
    result.notes.push_back(msg::plan_batch_rules_out_ddp(describe({}, *problem)));
  result.choices.push_back({forecast(job, winner->scenario, winner->memory), why_it_won(*winner, others)});
  for (const SearchResult& other : others)
    result.choices.push_back({forecast(job, other.scenario, other.memory), why_it_lost(other, winner->step)});
  if (extras >= Extras::offers) {
    const Forecast& best = result.choices.front().forecast;
    result.switches = reliances_of(job, best.prediction);
    result.frameworks = faster_frameworks(given, candidates, best, stop);
    result.options = find_options(given, best, stop);
  }
  if (job.cluster->nodes() > 1 && extras >= Extras::one_node) {
    result.on_one_node = safe_forecast(edited(job, {{"cluster.nodes", 1},
                                                    {"cluster.slices", kOpen},
                                                    {"training.framework", framework->name},
                                                    {"training.global_batch", job.recipe.global_batch}}),
                                       stop);
  }
  return result;
}

}  // namespace meshplan
