// The order in which each pipeline stage runs its passes.
#pragma once

#include <vector>

#include "model/ops/block_work.hpp"

namespace meshplan {

struct TimedAction {
  Pass pass = Pass::forward;
  int chunk = 0;
  int micro_batch = 0;
  // In a dry run where forward takes one tick and backward two. They order the messages between stages.
  Count start = 0;
  Count finish = 0;
};

// The forward turns that a stage runs before its first backward, which is the most that it ever holds.
Count turns_in_flight(const Layout& layout, Count micro_batches, Count stage);

// Those of one pass on the first stage, in order. Stage s has the same, with each chunk s further on.
std::vector<TimedAction> turns_of(Pass pass, const Layout& layout, Count micro_batches);

// A list for each stage.
std::vector<std::vector<TimedAction>> schedule_turns(const Layout& layout, Count micro_batches);

}  // namespace meshplan
