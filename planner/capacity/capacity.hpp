// The answer to "which GPUs, how many, how long and how much?".
#pragma once

#include "planner/capacity/cluster_search.hpp"
#include "planner/search/plan.hpp"

namespace meshplan {

struct Capacity {
  Job asked;  // on the first kind of node: its model, recipe, goal and trials are the question's

  // The recommended cluster, or one trial's share of it, and the plan there. If nothing fits anywhere it is
  // the roomiest cluster, whose plan says by how much. If the goal cannot be met, the plan is empty.
  Job job;
  Plan plan;

  std::optional<ClusterPlan> chosen;
  std::vector<ClusterPlan> frontier;  // cheapest first
  std::vector<ClusterPlan> by_gpu;    // best first
  std::vector<ClusterPlan> widths;    // of a trial on the chosen cluster

  // Where the goal cannot be met: the soonest within the budget and the cheapest within the deadline, or if
  // there is none, the nearest to it.
  std::vector<ClusterPlan> nearest;

  Messages notes;
  Count clusters = 0;  // that the job leaves open; 0 if it leaves none
  Count searched = 0;  // those that a bound did not rule out
  SearchEffort effort;

  [[nodiscard]] bool is_answered() const { return !plan.choices.empty(); }
  [[nodiscard]] bool is_chosen(const ClusterPlan& cluster_plan) const {
    return chosen && cluster_plan.order == chosen->order && cluster_plan.nodes == chosen->nodes;
  }
};

// On a market that leaves nothing open, this is plan().
Capacity plan_capacity(const ClusterSpace& space, const Progress& progress = {});

// The best cluster alone, which is quicker. It may miss the goal. None if nothing fits.
std::optional<ClusterPlan> best_cluster_plan(const ClusterSpace& space, const Progress& progress = {});

}  // namespace meshplan
