#include "planner/search/plan_search.hpp"

#include <algorithm>

#include "base/messages/layout.hpp"
#include "model/training/rules.hpp"
#include "planner/forecast/forecast.hpp"

namespace meshplan {

FrameworkCandidates::FrameworkCandidates(const Job& job)
    : home(home_framework(job)), alternatives(all_frameworks()) {
  std::erase_if(alternatives, [&](const FrameworkPtr& framework) {
    // The framework that a task's trainer is built on has no such trainer itself.
    const bool is_beneath = !is_plain(job.recipe.task) && framework->name == home->extends;
    return !framework->offered_for[job.recipe.method] || !framework->tasks[job.recipe.task] || is_beneath ||
           !job.model.architecture->is_transformer() || framework->name == home->name;
  });
  *this = on(job);
}

FrameworkCandidates FrameworkCandidates::on(const Job& job) const {
  FrameworkCandidates other = *this;
  other.bounds = {{home->name, ComputeBound(job, home, *cache)}};
  if (job.framework) return other;
  for (const FrameworkPtr& framework : alternatives)
    other.bounds.try_emplace(framework->name, job, framework, *cache);
  return other;
}

Seconds FrameworkCandidates::least_step(const Job& job, const Cluster& cluster) const {
  Seconds least = kForever;
  for (const auto& [name, each] : bounds) least = std::min(least, each.step(job, cluster));
  return least;
}

std::vector<PlanSearch::FrameworkPtr> PlanSearch::eligible() const {
  std::vector<FrameworkPtr> frameworks{home()};
  if (!job_.framework) frameworks.insert(frameworks.end(), alternatives().begin(), alternatives().end());
  return frameworks;
}

Search& PlanSearch::search(const FrameworkPtr& framework, Family family) {
  const ComputeBound& bound =
      candidates_.bounds.try_emplace(framework->name, job_, framework, *candidates_.cache).first->second;
  return searches_
      .try_emplace({framework->name, family}, job_, framework, family, bound, candidates_.cache, stop_)
      .first->second;
}

std::optional<SearchResult> PlanSearch::pick(const FrameworkPtr& framework) {
  std::vector<SearchResult> winners;
  // A less simple family matters only if it beats the safe fits before it.
  Seconds limit = kForever;
  for (const Family family : all_of<Family>()) {
    const std::optional<SearchResult>& found = search(framework, family).best(limit);
    if (found) winners.push_back(*found);
    if (found && !found->tight) limit = std::min(limit, found->step);
  }
  if (winners.empty()) return std::nullopt;
  const SearchResult& best = *std::ranges::min_element(winners, &SearchResult::beats);
  return *std::ranges::find_if(winners, [&](const SearchResult& found) {
    return found.tight == best.tight && found.step <= best.step * kSimplerWithin;
  });
}

bool PlanSearch::has_faster(const FrameworkPtr& framework, Seconds step, bool tight_too) {
  const Seconds least = candidates_.bounds.at(framework->name).step(job_, *job_.cluster);
  if (least > step || least == kForever) return false;
  return std::ranges::any_of(all_of<Family>(), [&](Family family) {
    const std::optional<SearchResult>& found = search(framework, family).best(step);
    return found && (tight_too || !found->tight) && found->step <= step;
  });
}

std::optional<SearchResult> PlanSearch::recommend_under(Seconds limit) {
  if (has_faster(home(), limit, true)) return recommend();
  if (job_.framework || candidates_.least_step(job_, *job_.cluster) > limit) return std::nullopt;
  const std::optional<SearchResult> at_home = pick(home());
  const bool is_safe = at_home && !at_home->tight;
  if (is_safe) limit = std::min(limit, at_home->step / kWorthSwitching);
  const auto wins = [&](const FrameworkPtr& framework) { return has_faster(framework, limit, !is_safe); };
  return std::ranges::any_of(alternatives(), wins) ? recommend() : std::nullopt;
}

std::optional<SearchResult> PlanSearch::recommend() {
  std::optional<SearchResult> at_home = pick(home());
  if (job_.framework) return at_home;
  std::optional<SearchResult> best = at_home;
  if (best) best->step = best->step / kWorthSwitching;
  bool switched = false;
  for (const FrameworkPtr& framework : alternatives()) {
    if (best && !best->tight && !has_faster(framework, best->step)) continue;
    const std::optional<SearchResult> found = pick(framework);
    if (!found || (best && !found->beats(*best))) continue;
    best = found;
    switched = true;
  }
  return switched ? best : at_home;
}

bool PlanSearch::has_safe_fit() {
  return std::ranges::any_of(eligible(), [&](const FrameworkPtr& framework) {
    return std::ranges::any_of(all_of<Family>(),
                               [&](Family family) { return search(framework, family).has_safe_fit(); });
  });
}

std::optional<SearchResult> PlanSearch::nearest_to_fitting() {
  const Node& node = job_.cluster->node;
  std::optional<SearchResult> nearest;
  for (const Family family : all_of<Family>()) {
    const std::optional<SearchResult> least = search(home(), family).smallest();
    if (least && (!nearest || fullness(least->memory, node) < fullness(nearest->memory, node)))
      nearest = least;
  }
  return nearest;
}

Scenario PlanSearch::choose() {
  if (const std::optional<SearchResult> found = recommend()) return found->scenario;
  if (const std::optional<SearchResult> found = nearest_to_fitting()) return found->scenario;
  const Message reason =
      framework_refusal(plain_scenario(job_).workload).value_or(Message(msg::no_layout_keeps_choices));
  job_.refuse(
      {.key = "layout", .reason = msg::layout_cannot_be_run(reason), .hint = msg::leave_more_of_layout_open});
}

SearchEffort PlanSearch::spent() const {
  SearchEffort total;
  for (const auto& [key, search] : searches_) total += search.spent();
  return total;
}

SearchEffort PlanSearch::effort() const {
  SearchEffort total;
  for (const auto& [key, search] : searches_) total += search.effort();
  return total;
}

}  // namespace meshplan
