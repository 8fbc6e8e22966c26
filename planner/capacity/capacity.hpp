// The answer to "which GPUs, how many, how long and how much?".
#pragma once

#include "planner/capacity/cluster_search.hpp"
#include "planner/search/plan.hpp"

namespace meshplan {

struct Capacity {
  Job asked;  // Its model, recipe, goal and trials are the question's, and its node is the first kind.

  // The recommended cluster, or one trial's share of it, and the plan there. If nothing fits anywhere it is
  // the largest cluster, whose plan says by how much. If the goal cannot be met, the plan is empty.
  Job job;
  Plan plan;

  std::optional<ClusterPlan> chosen;
  std::vector<ClusterPlan> frontier;  // The cheapest comes first.
  std::vector<ClusterPlan> by_gpu;    // The best comes first.
  std::vector<ClusterPlan> widths;    // These are the ways to share the chosen cluster among the trials.

  // Where the goal cannot be met: the soonest within the budget and the cheapest within the deadline, or if
  // there is none, the nearest to it.
  std::vector<ClusterPlan> nearest;

  Messages notes;
  Count clusters = 0;  // The job leaves this many open, which may be none.
  Count searched = 0;  // No bound ruled out this many of them.
  SearchEffort effort;

  [[nodiscard]] bool is_answered() const { return !plan.choices.empty(); }
  [[nodiscard]] bool is_chosen(const ClusterPlan& other) const {
    return chosen && chosen->is_same_cluster(other);
  }
};

// Where the space leaves nothing open, this is plan().
Capacity plan_capacity(const ClusterSpace& space, const Progress& progress = {}, const OnBest& on_best = {});

// The best cluster alone, which is quicker. It may miss the goal. None if nothing fits.
std::optional<ClusterPlan> best_cluster_plan(const ClusterSpace& space, const Progress& progress = {});

}  // namespace meshplan
