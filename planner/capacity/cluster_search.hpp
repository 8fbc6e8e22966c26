// The search over clusters. Each gets the plan that `plan` would recommend on it, whatever the goal, and one
// that cannot matter to the question at hand is passed over on a bound.
#pragma once

#include "base/progress.hpp"
#include "planner/capacity/cluster_space.hpp"
#include "planner/search/plan_search.hpp"

namespace meshplan {

// What is compared where the job gives no length.
inline constexpr RunLength kNominalLength{LengthUnit::steps, 1000};

// A cluster, its plan, and what the whole job takes on it.
struct ClusterPlan {
  std::shared_ptr<const Job> job;  // one trial, on its share of the cluster
  SearchResult found;
  Count nodes = 1;
  Count at_once = 1;  // trials side by side
  Count rounds = 1;
  Seconds time;
  std::optional<Usd> cost;
  Usd rank;               // its cost; infinite for an unknown one, or GPU time where no node has a price
  std::size_t order = 0;  // settles ties

  [[nodiscard]] const Node& node() const { return job->cluster->node; }
};

// Its time over the deadline or its cost over the budget, whichever is more. At most 1 where it meets the
// goal.
double overshoot(const ClusterPlan& cluster_plan, const Goal& goal);

class ClusterSearch {
 public:
  ClusterSearch(const ClusterSpace& space, Progress progress);

  // Plans the landmark sizes, as far as frontier() and best_by_gpu() need them.
  void survey(const Goal& goal);

  // The best of every cluster, or if none meets the goal, the one that overshoots least.
  std::optional<ClusterPlan> best(const Goal& goal);

  // Of those planned so far: the ones that no other beats on both time and cost, cheapest first.
  [[nodiscard]] std::vector<ClusterPlan> frontier() const;

  // Likewise the best with each GPU, best first.
  [[nodiscard]] std::vector<ClusterPlan> best_by_gpu(const Goal& goal) const;

  // Every way to share one cluster among the trials, narrowest first.
  std::vector<ClusterPlan> widths_of(const ClusterPlan& cluster_plan);

  [[nodiscard]] Count clusters() const { return std::ssize(slots_); }
  [[nodiscard]] Count searched() const;
  [[nodiscard]] const SearchEffort& effort() const { return effort_; }

 private:
  struct Kind {
    const Job* job = nullptr;
    FrameworkCandidates candidates;
    UsdRate rate;  // of a node, as ClusterPlan::rank counts it
  };

  struct Packing {
    Count nodes = 1;
    Count at_once = 1;
    Count rounds = 1;
  };

  // The GPUs of one trial, and the clusters that can be made of such shares.
  struct Slot {
    std::size_t kind = 0;
    Count gpus = 1;
    std::vector<Packing> packings;
    bool is_landmark = false;
    Seconds floor;  // on its step; infinite once it is settled
    bool searched = false;
  };

  struct Outcome {
    std::vector<ClusterPlan> cluster_plans;
    SearchEffort effort;
  };

  // The time below which a cluster matters, given its kind, its nodes and what it costs to hold.
  using Interest = std::function<Seconds(const Slot&, const Packing&, UsdRate)>;

  void add_slots(std::size_t kind, const std::vector<Count>& sizes);
  [[nodiscard]] Seconds step_limit(const Slot& slot, const Interest& interest) const;
  [[nodiscard]] Outcome plan_slot(std::size_t index, Seconds limit) const;
  void pass(const Interest& interest);
  [[nodiscard]] const ClusterPlan* leader(const Goal& goal, const Gpu* gpu) const;

  Progress progress_;
  double steps_ = 0;
  std::vector<Kind> kinds_;
  std::vector<Slot> slots_;
  std::vector<ClusterPlan> cluster_plans_;
  SearchEffort effort_;
};

}  // namespace meshplan
