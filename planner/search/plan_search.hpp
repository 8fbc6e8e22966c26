// The searches of one job across families and frameworks, and the preferences that pick among their winners.
#pragma once

#include <map>

#include "planner/search/search.hpp"

namespace meshplan {

// Within this much, the simpler family wins, and so does the simpler framework. It is a judgement.
inline constexpr double kSimplerWithin = 1.03;

class PlanSearch {
 public:
  explicit PlanSearch(const Job& job, std::stop_token stop = {})
      : PlanSearch(job, FrameworkCandidates(job), std::move(stop)) {}
  PlanSearch(const Job& job, FrameworkCandidates candidates, std::stop_token stop = {})
      : job_(job), candidates_(std::move(candidates)), stop_(std::move(stop)) {}
  PlanSearch(const PlanSearch&) = delete;  // Its searches point into it.
  PlanSearch& operator=(const PlanSearch&) = delete;

  [[nodiscard]] const FrameworkCandidates& candidates() const { return candidates_; }

  Search& search(const FrameworkPtr& framework, Family family);
  Search& search_of(const SearchResult& found);

  // It is a safe fit. Only a job that pins its micro-batch has taken a tight one upon itself.
  std::optional<SearchResult> recommend();

  // It is recommend(), but may give none where the recommendation's step would not be under the limit.
  // It keeps the expandable allocator, needed or not.
  std::optional<SearchResult> recommend_under(Seconds limit);

  // The best fit that is not safe, if its score is under the limit.
  std::optional<SearchResult> best_tight(const std::vector<FrameworkPtr>& frameworks,
                                         Seconds limit = kForever);

  // It is the recommendation or, without one, the best tight fit.
  std::optional<SearchResult> best_fit();

  bool has_safe_fit();

  // The layout that needs least memory, if there is any layout.
  std::optional<SearchResult> nearest_to_fitting();

  // It is the best fit or, where nothing fits, the nearest to fitting. It refuses a job that has no layout.
  Scenario choose();

  [[nodiscard]] SearchEffort effort();
  [[nodiscard]] SearchEffort spent() const;

 private:
  // What a framework would recommend. It may give any other of its layouts where that is over the limit.
  std::optional<SearchResult> pick(const FrameworkPtr& framework, Seconds limit);
  std::optional<SearchResult> winner();
  [[nodiscard]] bool takes_tight() const { return job_.layout.micro_batch.has_value(); }

  const Job& job_;
  FrameworkCandidates candidates_;
  std::stop_token stop_;
  std::map<std::pair<std::string, Family>, Search> searches_;
};

}  // namespace meshplan
