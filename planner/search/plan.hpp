// The answer to "how should I run this?".
#pragma once

#include "planner/search/remedies.hpp"

namespace meshplan {

struct Choice {
  Forecast forecast;
  Message verdict;  // why it won or lost
};

struct Rejection {
  Family family = Family::ddp;
  Message reason;
  std::optional<MemoryUse> memory;  // of its smallest layout, where memory is the reason
};

struct Plan {
  std::vector<Choice> choices;  // the best of each family that fits, the recommended one first
  std::vector<Rejection> rejected;
  Message shortfall;             // when nothing fits, by how much
  std::vector<Remedy> remedies;  // and what would
  std::optional<Forecast> on_one_node;
  Messages notes;
  SearchEffort effort;
};

enum class OnOneNode : std::uint8_t { plan, skip };

// Refuses a job whose own choices allow no layout in any framework.
Plan plan(const Job& job, OnOneNode one_node = OnOneNode::plan, const std::stop_token& stop = {});

}  // namespace meshplan
