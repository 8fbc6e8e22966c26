// What stands beside a recommendation: the switches that it needs, and changes that are the user's to make.
#pragma once

#include "planner/search/remedies.hpp"

namespace meshplan {

// A switch that a plan turns on, and the same layout without it.
struct Reliance {
  SearchedSwitch which = SearchedSwitch::fused_loss;
  std::string packages;
  Seconds step_without;
  Bytes memory_without;
  bool is_safe_without = false;
};

std::vector<Reliance> reliances_of(const Job& job, const Prediction& prediction);

struct Offer : Remedy {
  double speedup = 1;  // It compares tokens a second, or samples where a model has no tokens.

  // A smaller gain is within what the search gives up for simplicity.
  [[nodiscard]] bool is_faster() const { return speedup > kSimplerWithin; }
};

// The plans of other frameworks that are much faster, the fastest first.
std::vector<Offer> faster_frameworks(const Job& job, const FrameworkCandidates& candidates,
                                     const Forecast& best, const std::stop_token& stop);

// Changes to what is trained or to its numerics that fit on the same cluster, the fastest first.
std::vector<Offer> find_options(const Job& job, const Forecast& best, const std::stop_token& stop);

}  // namespace meshplan
