// The answer to "how should I run this?".
#pragma once

#include "planner/search/offers.hpp"
#include "planner/search/remedies.hpp"

namespace meshplan {

struct Choice {
  Forecast forecast;
  Message verdict;  // It says why the layout won or lost.
};

struct Rejection {
  Family family = Family::ddp;
  Message reason;
  std::optional<MemoryUse> memory;  // Its smallest layout needs this, where memory is the reason.
};

struct Plan {
  std::vector<Choice> choices;  // Each family that fits safely has its best here, the recommended one first.
  std::vector<Rejection> rejected;
  std::vector<Reliance> switches;   // The recommended plan turns these on.
  std::optional<Forecast> riskier;  // It fits, though not safely, and is clearly faster or the only fit.
  Message shortfall;  // Without a recommendation, this says why, and the remedies say what would give one.
  std::vector<Remedy> remedies;
  std::vector<Offer> frameworks;  // These are much faster.
  std::vector<Offer> options;     // These change what is trained, or its numerics.
  std::optional<Forecast> on_one_node;
  Messages notes;
  SearchEffort effort;
};

// What is worked out beside the layouts. Each includes those before it.
enum class Extras : std::uint8_t { none, remedies, offers, one_node };

// Refuses a job whose own choices allow no layout.
Plan plan(const Job& job, Extras extras = Extras::one_node, const std::stop_token& stop = {});
Plan plan(const Job& given, const FrameworkCandidates& candidates, Extras extras,
          const std::stop_token& stop);

// The layouts that follow one of a plan's choices within its family, each with a verdict against that choice.
std::vector<Choice> next_best(const Job& given, const Forecast& best, std::size_t most,
                              const std::stop_token& stop = {});

}  // namespace meshplan
