// The answer to "how should I run this?".
#pragma once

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
  std::vector<Choice> choices;  // Each family that fits has its best here, the recommended one first.
  std::vector<Rejection> rejected;
  Message shortfall;  // When nothing fits, this says by how much, and the remedies say what would.
  std::vector<Remedy> remedies;
  std::optional<Forecast> on_one_node;
  Messages notes;
  SearchEffort effort;
};

enum class OnOneNode : std::uint8_t { plan, skip };

// Refuses a job whose own choices allow no layout in any framework.
Plan plan(const Job& given, OnOneNode one_node = OnOneNode::plan, const std::stop_token& stop = {});

}  // namespace meshplan
