// The search over clusters. Each gets the plan that `plan` would recommend on it, whatever the goal, and one
// that cannot matter to the question at hand is passed over on a bound.
#pragma once

#include <chrono>

#include "base/progress.hpp"
#include "planner/capacity/cluster_space.hpp"
#include "planner/search/plan_search.hpp"

namespace meshplan {

// What is compared where the job gives no length.
inline constexpr RunLength kNominalLength{LengthUnit::steps, 1000};

// The frontier and the best with each GPU leave out a cluster that would better them by less than this share,
// which is about half the error of a forecast. The chosen cluster has no such gap.
inline constexpr double kFrontierGap = 0.05;

// How the trials fill a cluster: so many side by side, in so many rounds.
struct Packing {
  Count nodes = 1;
  Count at_once = 1;
  Count rounds = 1;
};

// A cluster, its plan, and what the whole job takes on it.
struct ClusterPlan : Packing {
  std::shared_ptr<const Job> job;  // This is one trial, on its share of the cluster.
  SearchResult found;
  Seconds time;
  Seconds round_time;  // One trial takes this.
  std::optional<Usd> cost;
  Usd ranking_cost;       // It is infinite for an unknown cost, or GPU-hours where no node has a price.
  std::size_t order = 0;  // Its candidate's place in the search settles ties.

  [[nodiscard]] const Node& node() const { return job->cluster->node; }
  [[nodiscard]] bool is_same_cluster(const ClusterPlan& other) const {
    return order == other.order && nodes == other.nodes;
  }
};

// The larger of time over deadline and cost over budget, which is at most 1 where the goal is met.
double overshoot(const ClusterPlan& plan, const Goal& goal);

// It is told of each plan that is the best so far.
using OnBest = std::function<void(const ClusterPlan&)>;

class ClusterSearch {
 public:
  // One framework answers for every cluster. Where there is a choice, it is that of the best cluster.
  ClusterSearch(const ClusterSpace& space, const Goal& goal, Progress progress, OnBest on_best = {});

  // Plans the sizes that are shown, as far as frontier() and best_by_gpu() need them.
  void plan_shown_sizes(const Goal& goal);

  // The best of every cluster, or if none meets the goal, the one that overshoots least.
  std::optional<ClusterPlan> best(const Goal& goal);

  // The best that meets the goal. It spends nothing on those that cannot.
  std::optional<ClusterPlan> best_within(const Goal& goal);

  // The clusters planned so far that no other beats on both time and cost, cheapest first.
  [[nodiscard]] std::vector<ClusterPlan> frontier() const;

  // The best planned so far with each GPU, best first.
  [[nodiscard]] std::vector<ClusterPlan> best_by_gpu(const Goal& goal) const;

  // Every way to share one cluster among the trials, narrowest first.
  std::vector<ClusterPlan> widths_of(const ClusterPlan& chosen);

  [[nodiscard]] const FrameworkCandidates& frameworks_of(const ClusterPlan& plan) const {
    return kinds_[candidates_[plan.order].kind].frameworks;
  }

  [[nodiscard]] Count clusters() const { return std::ssize(candidates_); }
  [[nodiscard]] Count searched() const { return std::ranges::count_if(candidates_, &Candidate::searched); }
  [[nodiscard]] const SearchEffort& effort() const { return effort_; }

 private:
  struct NodeKind {
    const Job* job = nullptr;
    FrameworkCandidates frameworks;
    UsdRate rate;  // A node costs this much, as ranking_cost counts it.
  };

  // The GPUs of one trial, and the clusters that can be made of such shares.
  struct Candidate {
    std::size_t kind = 0;
    Count gpus = 1;
    bool is_shown = false;
    Seconds step_bound;  // No step on it is shorter. This is infinite once it has its plan.
    std::vector<Packing> packings;
    bool searched = false;
  };

  struct Outcome {
    std::vector<ClusterPlan> plans;
    SearchEffort effort;
  };

  // The time below which a cluster matters to the question at hand, given what all its nodes cost.
  using TimeLimit = std::function<Seconds(const Candidate&, const Packing&, UsdRate)>;

  void list_candidates(const ClusterSpace& space, const FrameworkCandidates& frameworks);
  void add_candidates(std::size_t kind, const std::vector<Count>& sizes);
  [[nodiscard]] Seconds step_limit(const Candidate& candidate, const TimeLimit& time_limit) const;
  [[nodiscard]] Outcome plan_candidate(std::size_t index, Seconds limit) const;
  void search(const TimeLimit& time_limit);
  void report_progress(std::size_t next, const TimeLimit& time_limit);
  [[nodiscard]] const ClusterPlan* best_so_far(const Goal& goal, const Gpu* gpu = nullptr) const;

  Goal goal_;
  Progress progress_;
  OnBest on_best_;
  std::chrono::steady_clock::time_point next_report_;
  double steps_ = 0;
  std::vector<NodeKind> kinds_;
  std::vector<Candidate> candidates_;
  std::vector<ClusterPlan> plans_;
  SearchEffort effort_;
};

}  // namespace meshplan
