#include "planner/capacity/capacity.hpp"

#include <algorithm>

#include "base/heap.hpp"
#include "base/messages/capacity.hpp"
#include "base/messages/common.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

// Other software is weeks of work, so a part that needs it is named only at this share of the cost or less.
// It is a judgement.
constexpr double kMuchCheaper = 0.7;

std::optional<Message> cheaper_with_other_software(const ClusterSpace& space, const ClusterPlan& chosen,
                                                   const Progress& progress) {
  // Their libraries have the usual decoders, and any other model would have to be written again.
  const Architecture& model = *space.job().model.architecture;
  const bool is_usual =
      model.is_transformer() && model.splits.causal && !model.has_tower() && !is_recurrent(model);
  if (space.unasked.empty() || !chosen.cost || !is_usual) return std::nullopt;
  // It may take no longer than the goal allows, or than the recommendation does where time is the goal.
  const Goal& asked = space.job().goal;
  const Goal goal{Minimize::cost, asked.minimize == Minimize::time ? chosen.time : asked.deadline,
                  *chosen.cost * kMuchCheaper};
  ClusterSpace others{space.unasked, space.sizes};
  // Experts are suggested only for a part on which some have been timed.
  std::erase_if(others.kinds, [&](const Job& each) {
    return model.find<Experts>() != nullptr && !each.cluster->node.gpu.generation.grouped_efficiency;
  });
  if (others.kinds.empty()) return std::nullopt;
  const std::optional<ClusterPlan> found =
      ClusterSearch(others, goal, {.stop = progress.stop, .threads = progress.threads}).best_within(goal);
  if (!found) return std::nullopt;
  const Node& node = found->node();
  const Price price = found->job->price().value_or(Price());
  return msg::note_cheaper_accelerator(
      msg::space(found->job->cluster->gpus, node.gpu.title), found->ranking_cost, found->time,
      found->found.scenario.workload.framework->covers, price.date.empty() ? "-" : price.date, node.gpu.name);
}

Goal checkable_goal(const ClusterSpace& space) {
  Goal goal = space.job().goal;
  if (!space.has_prices()) goal.budget.reset();
  return goal;
}

std::vector<ClusterPlan> nearest_plans(ClusterSearch& search, const Goal& goal) {
  std::vector<ClusterPlan> nearest;
  for (const Goal& half : {Goal{.minimize = Minimize::time, .budget = goal.budget},
                           Goal{.minimize = Minimize::cost, .deadline = goal.deadline}}) {
    const std::optional<ClusterPlan> best = search.best(half);
    if (best && (nearest.empty() || !nearest.front().is_same_cluster(*best))) nearest.push_back(*best);
  }
  return nearest;
}

Messages notes_on(const ClusterSpace& space) {
  Messages notes;
  const Job& job = space.job();
  if (!space.unpriced.empty()) {
    const auto& note = job.spot ? msg::note_no_spot_price_left_out : msg::note_no_on_demand_price_left_out;
    notes.push_back(note(joined(space.unpriced, msg::list_and)));
  }
  if (space.has_prices() && !std::ranges::all_of(space.kinds, is_priced))
    notes.push_back(msg::note_unpriced_is_dearest(price_kind(job)));
  if (!space.has_prices() && space.has_several_clusters()) {
    const auto& note = job.goal.budget ? msg::note_gpu_hours_and_no_budget : msg::note_gpu_hours_for_cost;
    notes.push_back(note(price_kind(job)));
  }
  if (!job.length) notes.push_back(msg::note_nominal_length(format_count(real(kNominalLength.amount))));
  return notes;
}

}  // namespace

// Fills in the clusters, and gives the frameworks to plan the chosen one with, if there is one to plan.
static std::optional<FrameworkCandidates> search_clusters(const ClusterSpace& space, const Progress& progress,
                                                          const OnBest& on_best, Capacity& result) {
  const Goal goal = checkable_goal(space);
  ClusterSearch search(space, goal, progress, on_best);
  search.plan_shown_sizes(goal);
  const std::optional<ClusterPlan> best = search.best(goal);
  if (best && overshoot(*best, goal) <= 1) {
    result.chosen = best;
    if (space.job().trials > 1) result.widths = search.widths_of(*best);
  } else if (best) {
    result.nearest = nearest_plans(search, goal);
  }
  result.frontier = search.frontier();
  result.by_gpu = search.best_by_gpu(goal);
  result.clusters = search.clusters();
  result.searched = search.searched();
  result.effort = search.effort();
  result.job = best ? *best->job : on_largest_cluster(space);
  if (!best) return FrameworkCandidates(result.job);
  return result.chosen ? std::optional(search.frameworks_of(*best)) : std::nullopt;
}

Capacity plan_capacity(const ClusterSpace& space, const Progress& progress, const OnBest& on_best) {
  Capacity result{.asked = space.job(), .job = space.job()};
  if (!space.is_open()) {
    result.plan = plan(result.job, Extras::one_node, progress.stop);
    return result;
  }
  // Each of these three searches has let go of its memory before the next begins.
  const std::optional<FrameworkCandidates> frameworks = search_clusters(space, progress, on_best, result);
  release_freed_memory();
  result.notes = notes_on(space);
  if (const auto note =
          result.chosen ? cheaper_with_other_software(space, *result.chosen, progress) : std::nullopt)
    result.notes.insert(result.notes.begin(), *note);
  release_freed_memory();
  progress.check();
  if (frameworks) result.plan = plan(result.job, *frameworks, Extras::offers, progress.stop);
  result.effort += result.plan.effort;
  return result;
}

std::optional<ClusterPlan> best_cluster_plan(const ClusterSpace& space, const Progress& progress) {
  const Goal goal = checkable_goal(space);
  return ClusterSearch(space, goal, progress).best(goal);
}

}  // namespace meshplan
