#include "model/lowering/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace meshplan {
namespace {

// Interleaving takes micro-batches in rounds of pp through every chunk. The last round takes those left over.
Count longest_round(const Layout& layout, Count micro_batches) {
  return micro_batches < layout.pp ? micro_batches : layout.pp + micro_batches % layout.pp;
}

std::vector<TimedAction> stage_turns(const Layout& layout, Count micro_batches, Count stage) {
  const std::vector<TimedAction> forwards = turns_of(Pass::forward, layout, micro_batches);
  const std::vector<TimedAction> backwards = turns_of(Pass::backward, layout, micro_batches);
  auto forward = forwards.begin() + turns_in_flight(layout, micro_batches, stage);
  std::vector<TimedAction> turns;
  turns.reserve(2 * forwards.size());
  turns.assign(forwards.begin(), forward);
  for (const TimedAction& backward : backwards) {
    turns.push_back(backward);
    if (forward != forwards.end()) turns.push_back(*forward++);
  }
  for (TimedAction& turn : turns) turn.chunk += static_cast<int>(stage);
  return turns;
}

void dry_run(std::vector<std::vector<TimedAction>>& stages, Count chunks, Count micro_batches) {
  // A micro-batch goes down the chunks and back: its steps are numbered 0 to 2 x chunks - 1.
  std::vector<Count> steps_done(micro_batches);
  std::vector<Count> ready(micro_batches);
  std::vector<std::size_t> next(stages.size());
  for (bool moved = true; moved;) {
    moved = false;
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
      for (std::size_t& i = next[stage]; i < stages[stage].size(); ++i) {
        TimedAction& turn = stages[stage][i];
        const bool forward = turn.pass == Pass::forward;
        if (steps_done[turn.micro_batch] != (forward ? turn.chunk : 2 * chunks - 1 - turn.chunk)) break;
        turn.start = std::max(ready[turn.micro_batch], i > 0 ? stages[stage][i - 1].finish : 0);
        ready[turn.micro_batch] = turn.finish = turn.start + (forward ? 1 : 2);
        ++steps_done[turn.micro_batch];
        moved = true;
      }
    }
  }
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    if (next[stage] == stages[stage].size()) continue;
    const TimedAction& turn = stages[stage][next[stage]];
    throw std::logic_error(
        fmt::format("the schedule is stuck: stage {} waits for {} of chunk {}, micro-batch {}", stage,
                    name_of(turn.pass), turn.chunk, turn.micro_batch));
  }
}

}  // namespace

std::vector<TimedAction> turns_of(Pass pass, const Layout& layout, Count micro_batches) {
  std::vector<TimedAction> turns;
  turns.reserve(micro_batches * layout.virtual_stages);
  const Count last_round = micro_batches - longest_round(layout, micro_batches);
  for (Count first = 0; first <= last_round; first += layout.pp) {
    const Count end = first == last_round ? micro_batches : first + layout.pp;
    for (Count i = 0; i < layout.virtual_stages; ++i) {
      const Count chunk = layout.pp * (pass == Pass::forward ? i : layout.virtual_stages - 1 - i);
      for (Count micro_batch = first; micro_batch < end; ++micro_batch) {
        turns.push_back({pass, static_cast<int>(chunk), static_cast<int>(micro_batch)});
      }
    }
  }
  return turns;
}

Count turns_in_flight(const Layout& layout, Count micro_batches, Count stage) {
  const Count all = micro_batches * layout.virtual_stages;
  const Count later_stages = layout.pp - 1 - stage;
  if (layout.pp > 1 && layout.schedule == Schedule::gpipe) return all;
  if (layout.virtual_stages == 1) return std::min(all, later_stages + 1);
  return std::min(all,
                  2 * later_stages + (layout.virtual_stages - 1) * longest_round(layout, micro_batches) + 1);
}

std::vector<std::vector<TimedAction>> schedule_turns(const Layout& layout, Count micro_batches) {
  std::vector<std::vector<TimedAction>> stages;
  stages.reserve(layout.pp);
  for (Count stage = 0; stage < layout.pp; ++stage)
    stages.push_back(stage_turns(layout, micro_batches, stage));
  dry_run(stages, layout.chunks(), micro_batches);
  return stages;
}

}  // namespace meshplan
