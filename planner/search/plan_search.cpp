#include "planner/search/plan_search.hpp"

#include <algorithm>

#include "base/messages/layout.hpp"
#include "model/training/rules.hpp"
#include "planner/forecast/forecast.hpp"

namespace meshplan {

Search& PlanSearch::search(const FrameworkPtr& framework, Family family) {
  return searches_
      .try_emplace({framework->name, family}, job_, framework, family,
                   candidates_.variants.at(framework->name), candidates_.cache, stop_)
      .first->second;
}

Search& PlanSearch::search_of(const SearchResult& found) {
  const Workload& workload = found.scenario.workload;
  return search(workload.framework, family_of(workload.layout));
}

std::optional<SearchResult> PlanSearch::pick(const FrameworkPtr& framework, Seconds limit) {
  std::vector<SearchResult> winners;
  // A less simple family matters only if it beats those before it.
  for (const Family family : all_of<Family>()) {
    const std::optional<SearchResult>& found = search(framework, family).best({.score = limit});
    if (!found) continue;
    winners.push_back(*found);
    limit = std::min(limit, found->score);
  }
  if (winners.empty()) return std::nullopt;
  const Seconds least = std::ranges::min_element(winners, {}, &SearchResult::score)->score;
  return *std::ranges::find_if(
      winners, [&](const SearchResult& found) { return found.score <= least * kSimplerWithin; });
}

std::optional<SearchResult> PlanSearch::recommend() {
  const std::optional<SearchResult> found = winner();
  return found ? std::optional(search_of(*found).with_usual_allocator(*found)) : std::nullopt;
}

std::optional<SearchResult> PlanSearch::winner() {
  std::optional<SearchResult> best;
  for (const FrameworkPtr& framework : candidates_.eligible) {
    std::optional<SearchResult> found = pick(framework, best ? best->score : kForever);
    if (found && (!best || found->score * kSimplerWithin < best->score)) best = std::move(found);
  }
  if (best) return search_of(*best).finished(*best);
  return takes_tight() ? best_tight(candidates_.eligible) : std::nullopt;
}

std::optional<SearchResult> PlanSearch::recommend_under(Seconds limit) {
  if (candidates_.least_step(job_, *job_.cluster) > limit) return std::nullopt;
  if (limit == kForever) return winner();
  for (const FrameworkPtr& framework : candidates_.eligible) {
    for (const Family family : all_of<Family>()) {
      Search& own = search(framework, family);
      const auto is_under = [&](const std::optional<SearchResult>& found) {
        return found && own.least_finished(*found) <= limit;
      };
      if (is_under(own.best({.step = limit})) || (takes_tight() && is_under(own.best_tight({.step = limit}))))
        return winner();
    }
  }
  return std::nullopt;
}

std::optional<SearchResult> PlanSearch::best_tight(const std::vector<FrameworkPtr>& frameworks,
                                                   Seconds limit) {
  std::optional<SearchResult> best;
  for (const FrameworkPtr& framework : frameworks) {
    for (const Family family : all_of<Family>()) {
      const std::optional<SearchResult>& found = search(framework, family).best_tight({.score = limit});
      if (!found || found->score >= limit) continue;
      best = found;
      limit = found->score / kSimplerWithin;
    }
  }
  return best ? std::optional(search_of(*best).with_usual_allocator(*best)) : std::nullopt;
}

std::optional<SearchResult> PlanSearch::best_fit() {
  std::optional<SearchResult> found = recommend();
  return found ? found : best_tight(candidates_.eligible);
}

bool PlanSearch::has_safe_fit() {
  return std::ranges::any_of(candidates_.eligible, [&](const FrameworkPtr& framework) {
    return std::ranges::any_of(all_of<Family>(),
                               [&](Family family) { return search(framework, family).has_safe_fit(); });
  });
}

std::optional<SearchResult> PlanSearch::nearest_to_fitting() {
  const Node& node = job_.cluster->node;
  std::optional<SearchResult> nearest;
  for (const FrameworkPtr& framework : candidates_.eligible) {
    for (const Family family : all_of<Family>()) {
      const std::optional<SearchResult> least = search(framework, family).smallest();
      if (least && (!nearest || fullness(least->memory, node) < fullness(nearest->memory, node)))
        nearest = least;
    }
  }
  return nearest;
}

Scenario PlanSearch::choose() {
  if (const std::optional<SearchResult> found = best_fit()) return found->scenario;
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

SearchEffort PlanSearch::effort() {
  SearchEffort total;
  for (auto& [key, search] : searches_) total += search.effort();
  return total;
}

}  // namespace meshplan
