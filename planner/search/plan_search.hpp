// The searches of one job across families and frameworks, and the preferences that pick among their winners.
#pragma once

#include <map>

#include "planner/search/search.hpp"

namespace meshplan {

// Within this much, the simpler family wins.
inline constexpr double kSimplerWithin = 1.03;

// Another framework must be this many times as fast to displace the default. Both margins are judgements.
inline constexpr double kWorthSwitching = 1.5;

// The frameworks that a job may be planned in, and their bounds on its GPU. Any size of cluster can share
// them.
struct FrameworkCandidates {
  using FrameworkPtr = std::shared_ptr<const Framework>;

  explicit FrameworkCandidates(const Job& job);

  // These are the candidates for the same job on another kind of node.
  [[nodiscard]] FrameworkCandidates on(const Job& job) const;

  // No recommendation can have a shorter step.
  [[nodiscard]] Seconds least_step(const Job& job, const Cluster& cluster) const;

  FrameworkPtr home;
  std::vector<FrameworkPtr> alternatives;
  std::shared_ptr<WorkCache> cache = std::make_shared<WorkCache>();
  std::map<std::string, ComputeBound> bounds;  // Each framework that may be recommended has one.
};

class PlanSearch {
 public:
  using FrameworkPtr = std::shared_ptr<const Framework>;

  explicit PlanSearch(const Job& job, std::stop_token stop = {})
      : PlanSearch(job, FrameworkCandidates(job), std::move(stop)) {}
  PlanSearch(const Job& job, FrameworkCandidates candidates, std::stop_token stop = {})
      : job_(job), candidates_(std::move(candidates)), stop_(std::move(stop)) {}
  PlanSearch(const PlanSearch&) = delete;  // Its searches point into it.
  PlanSearch& operator=(const PlanSearch&) = delete;

  [[nodiscard]] const FrameworkPtr& home() const { return candidates_.home; }
  [[nodiscard]] const std::vector<FrameworkPtr>& alternatives() const { return candidates_.alternatives; }

  // The frameworks that the recommendation may be in.
  [[nodiscard]] std::vector<FrameworkPtr> eligible() const;

  Search& search(const FrameworkPtr& framework, Family family);

  // What a framework would recommend.
  std::optional<SearchResult> pick(const FrameworkPtr& framework);

  std::optional<SearchResult> recommend();

  // It is recommend(), but may give none where the recommendation's step would not be under the limit.
  std::optional<SearchResult> recommend_under(Seconds limit);

  bool has_safe_fit();

  // The home framework's layout that needs least memory, if it has any layout.
  std::optional<SearchResult> nearest_to_fitting();

  // It is the recommendation or, where nothing fits, the nearest to fitting. It refuses a job that has no
  // layout.
  Scenario choose();

  [[nodiscard]] SearchEffort effort() const;
  [[nodiscard]] SearchEffort spent() const;

 private:
  bool has_faster(const FrameworkPtr& framework, Seconds step, bool tight_too = false);

  const Job& job_;
  FrameworkCandidates candidates_;
  std::stop_token stop_;
  std::map<std::pair<std::string, Family>, Search> searches_;
};

}  // namespace meshplan
