#include "planner/capacity/capacity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace meshplan {
namespace {

bool has_prices(const ClusterSpace& space) {
  return std::ranges::any_of(space.kinds, [](const Job& job) { return job.price().has_value(); });
}

Goal checkable_goal(const ClusterSpace& space) {
  Goal goal = space.job().goal;
  if (!has_prices(space)) goal.budget.reset();
  return goal;
}

std::vector<ClusterPlan> nearest_plans(ClusterSearch& search, const Goal& goal) {
  std::vector<ClusterPlan> nearest;
  for (const Goal& half : {Goal{.minimize = Minimize::time, .budget = goal.budget},
                           Goal{.minimize = Minimize::cost, .deadline = goal.deadline}}) {
    const std::optional<ClusterPlan> cluster_plan = search.best(half);
    const bool is_new = cluster_plan && (nearest.empty() || nearest[0].order != cluster_plan->order ||
                                         nearest[0].nodes != cluster_plan->nodes);
    if (is_new) nearest.push_back(*cluster_plan);
  }
  return nearest;
}

Messages notes_on(const ClusterSpace& space) {
  std::vector<std::string> notes;
  const Job& job = space.job();
  const std::string_view kind = job.spot ? "spot" : "on-demand";
  if (!space.unpriced.empty()) {
    notes.push_back(fmt::format("Left out for want of {} price: {}. cluster.prices gives them one.",
                                job.spot ? "a spot" : "an on-demand", join(space.unpriced, "and")));
  }
  if (!has_prices(space)) {
    if (space.kinds.size() > 1 || !space.sizes.empty()) {
      notes.push_back(fmt::format("No {} price is known, so GPU-hours stand in for cost{}.", kind,
                                  job.goal.budget ? ", and the budget is not checked" : ""));
    }
  } else if (!std::ranges::all_of(space.kinds, [](const Job& each) { return each.price().has_value(); })) {
    notes.push_back(fmt::format("A node with no {} price counts as dearer than any that has one.", kind));
  }
  if (!job.length) {
    notes.push_back(fmt::format("The job gives no length, so clusters are compared over {} steps.",
                                format_count(real(kNominalLength.amount))));
  }
  return notes;
}

}  // namespace

Capacity plan_capacity(const ClusterSpace& space, const Progress& progress) {
  Capacity result{.asked = space.job(), .job = space.job()};
  if (!space.is_open()) {
    result.plan = plan(result.job, OnOneNode::plan, progress.stop);
    return result;
  }
  const Goal goal = checkable_goal(space);
  ClusterSearch search(space, progress);
  search.survey(goal);
  const std::optional<ClusterPlan> best = search.best(goal);
  if (best && overshoot(*best, goal) <= 1) {
    result.chosen = best;
    if (space.job().trials > 1) result.widths = search.widths_of(*best);
  } else if (best) {
    result.nearest = nearest_plans(search, goal);
  }
  result.frontier = search.frontier();
  result.by_gpu = search.best_by_gpu(goal);
  result.notes = notes_on(space);
  result.clusters = search.clusters();
  result.searched = search.searched();
  result.effort = search.effort();
  progress.check();
  result.job = best ? *best->job : roomiest(space);
  if (result.chosen || !best) result.plan = plan(result.job, OnOneNode::skip, progress.stop);
  result.effort += result.plan.effort;
  return result;
}

std::optional<ClusterPlan> best_cluster_plan(const ClusterSpace& space, const Progress& progress) {
  return ClusterSearch(space, progress).best(checkable_goal(space));
}

}  // namespace meshplan
