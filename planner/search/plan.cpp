#include "planner/search/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "planner/forecast/explain.hpp"

namespace meshplan {
namespace {

using FrameworkPtr = PlanSearch::FrameworkPtr;

// A family is judged in the chosen framework if that runs it, and otherwise in the others.
std::vector<FrameworkPtr> judges(PlanSearch& plan_search, const FrameworkPtr& chosen, Family family) {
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
  if (!limit_of(least->memory, node)) {
    return {family, fmt::format("fits only under {}", least->scenario.workload.framework->name)};
  }
  const bool offloads = least->scenario.workload.layout.offload != Offload::none;
  return {family,
          fmt::format("does not fit: {}{}", offloads ? "with offload, " : "",
                      describe_overflow(least->memory, node)),
          least->memory};
}

std::string why_it_lost(const SearchResult& loser, const SearchResult& winner) {
  const std::string& framework = loser.scenario.workload.framework->name;
  const bool elsewhere = framework != winner.scenario.workload.framework->name;
  const double ratio = loser.step / winner.step;
  if (ratio >= 1.005) return fmt::format("is {:.0f}% slower", 100 * (ratio - 1));
  const std::string speed =
      ratio > 0.995 ? "is as fast" : fmt::format("is {:.0f}% faster", 100 * (1 / ratio - 1));
  if (loser.tight && !winner.tight) return speed + ", but a tight fit";
  return elsewhere ? fmt::format("{}, but needs {}", speed, framework) : speed + ", but less simple";
}

std::string why_it_won(const SearchResult& winner, const std::vector<SearchResult>& others,
                       PlanSearch& plan_search) {
  const FrameworkPtr& framework = winner.scenario.workload.framework;
  if (framework->name != plan_search.home()->name) {
    const std::optional<SearchResult> at_home = plan_search.pick(plan_search.home());
    if (!at_home)
      return fmt::format("needs {}: nothing fits under {}", framework->name, plan_search.home()->name);
    if (at_home->tight && !winner.tight) {
      return fmt::format("needs {}: every fit under {} is tight", framework->name, plan_search.home()->name);
    }
    return fmt::format("is {:.1f} times as fast under {} as the best under {}", at_home->step / winner.step,
                       framework->name, plan_search.home()->name);
  }
  if (others.empty()) return "is the only family that fits";
  const auto is_faster_here = [&](const SearchResult& other) {
    return other.step < winner.step && other.scenario.workload.framework->name == framework->name;
  };
  const auto faster = std::ranges::find_if(others, is_faster_here);
  if (faster == others.end()) return fmt::format("is the fastest that fits under {}", framework->name);
  if (faster->tight && !winner.tight) return "is the fastest that fits with room to spare";
  return fmt::format("is the simplest within {:.0f}% of the fastest", 100 * (kSimplerWithin - 1));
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
  result.shortfall =
      nearest != nullptr
          ? fmt::format("Nothing fits. {} comes nearest, at {:.0f}% of the memory there is.",
                        title_of(nearest->family), 100 * least)
          : fmt::format("{} runs no layout that keeps the job's choices.", plan_search.home()->name);
  result.remedies = find_remedies(job, plan_search);
}

}  // namespace

Plan plan(const Job& job, OnOneNode one_node, const std::stop_token& stop) {
  PlanSearch plan_search(job, stop);
  const std::optional<SearchResult> winner = plan_search.recommend();
  const FrameworkPtr chosen = winner ? winner->scenario.workload.framework : plan_search.home();
  Plan result;
  std::vector<SearchResult> others;
  for (const Family family : all_of<Family>()) {
    if (winner && family == family_of(winner->scenario.workload.layout)) continue;
    const std::vector<FrameworkPtr> frameworks = judges(plan_search, chosen, family);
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
    result.notes.push_back("The batch rules out plain data parallelism. " + describe({}, *problem));
  }
  std::ranges::stable_sort(others, &SearchResult::beats);
  result.choices.push_back({forecast(job, winner->scenario), why_it_won(*winner, others, plan_search)});
  for (const SearchResult& other : others)
    result.choices.push_back({forecast(job, other.scenario), why_it_lost(other, *winner)});
  if (job.cluster->nodes() > 1 && one_node == OnOneNode::plan) {
    result.on_one_node =
        try_settings(job, {"cluster.nodes=1", "training.framework=" + chosen->name,
                           fmt::format("training.global_batch={}", job.recipe.global_batch)});
  }
  return result;
}

}  // namespace meshplan
