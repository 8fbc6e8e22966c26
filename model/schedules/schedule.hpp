// A pipeline schedule is a value: where chunks sit, and the order of each stage's passes. Lowering, the
// bounds and the ledger derive all else from it. Each schedule is defined in a file of its own in this
// folder.
#pragma once

#include <cstdint>
#include <vector>

#include "base/enums.hpp"
#include "base/units.hpp"

namespace meshplan {

enum class Pass : std::uint8_t { forward, backward };
constexpr auto enum_names(Pass /*tag*/) { return names("forward", "backward"); }

// One pass of one micro-batch through one chunk.
struct ScheduleAction {
  Pass pass = Pass::forward;
  int chunk = 0;
  int micro_batch = 0;
};

using StageOrder = std::vector<ScheduleAction>;

struct Pipeline;

struct PipelineSchedule {
  std::string_view title;
  StageOrder (*order)(const Pipeline& pipeline, Count stage);
  // The chunk that a stage holds as its first, second and so on. By default they are dealt out in turn.
  Count (*chunk_at)(Count stages, Count stage, Count index) = [](Count stages, Count stage, Count index) {
    return index * stages + stage;
  };
  bool interleaves = false;  // A stage may hold more than one chunk.
  bool flushes = true;       // Otherwise the pipeline never drains, and every backward ends in an update.
};

// The schedules that a layout may name.
enum class Schedule : std::uint8_t { gpipe, one_f_one_b, interleaved };
constexpr auto enum_names(Schedule /*tag*/) { return names("gpipe", "1f1b", "interleaved"); }
extern const PipelineSchedule kGPipe, kOneFOneB, kInterleaved;
inline constexpr EnumMap<Schedule, const PipelineSchedule*> kSchedules{{&kGPipe, &kOneFOneB, &kInterleaved}};

// It trains differently, so a job asks for it with `training.async_pipeline`.
extern const PipelineSchedule kPipeDream;

// The one to use where a job names none. GPipe has 1F1B's bubble, and holds more activations.
constexpr Schedule usual_schedule(Count virtual_stages) {
  return virtual_stages > 1 ? Schedule::interleaved : Schedule::one_f_one_b;
}

// A schedule at one size.
struct Pipeline {
  const PipelineSchedule* schedule = nullptr;
  Count stages = 1;
  Count virtual_stages = 1;
  Count micro_batches = 1;

  [[nodiscard]] Count chunks() const { return stages * virtual_stages; }
  [[nodiscard]] Count chunk_at(Count stage, Count index) const {
    return schedule->chunk_at(stages, stage, index);
  }
  [[nodiscard]] Count stage_of(Count chunk) const;
  [[nodiscard]] std::vector<StageOrder> orders() const;

  // The most forward passes that a stage has run without their backward.
  [[nodiscard]] Count in_flight(Count stage) const;

  // Without a flush, the weights change while a micro-batch is in flight, so each keeps those that its
  // forward used.
  [[nodiscard]] Count weight_versions(Count stage) const { return schedule->flushes ? 1 : in_flight(stage); }

  // Gradients accumulate over this many micro-batches before an update.
  [[nodiscard]] Count accumulation() const { return schedule->flushes ? micro_batches : 1; }

  // Once the pipeline is full, its order repeats after this many micro-batches.
  [[nodiscard]] Count period() const { return stages; }

  // Whole periods are added or taken away, so that the step ends as it did.
  [[nodiscard]] Pipeline with_periods(Count periods) const {
    return {schedule, stages, virtual_stages, periods * period() + micro_batches % period()};
  }

  bool operator==(const Pipeline&) const = default;
};

// The order that most schedules share: `warm_up` forward passes, and then a backward and a forward in turn.
// Micro-batches go through a stage's chunks in rounds of one period, and the last round takes those left
// over.
StageOrder alternate_after(Count warm_up, const Pipeline& pipeline, Count stage);

[[noreturn]] void throw_stuck(Count stage, const ScheduleAction& action);

// Calls `visit(stage, action)` for every action, after those that come before it on its stage and for its
// micro-batch.
template <class Visit>
void walk(const Pipeline& pipeline, const std::vector<StageOrder>& orders, Visit visit) {
  // A micro-batch goes down the chunks and back, so it makes twice as many passes as there are chunks.
  const Count last_pass = 2 * pipeline.chunks() - 1;
  std::vector<Count> passes_done(pipeline.micro_batches);
  std::vector<std::size_t> next(orders.size());
  for (bool moved = true; moved;) {
    moved = false;
    for (Count stage = 0; stage < pipeline.stages; ++stage) {
      for (std::size_t& i = next[stage]; i < orders[stage].size(); ++i, moved = true) {
        const ScheduleAction& action = orders[stage][i];
        Count& done = passes_done[action.micro_batch];
        if (done != (action.pass == Pass::forward ? action.chunk : last_pass - action.chunk)) break;
        ++done;
        visit(stage, action);
      }
    }
  }
  for (Count stage = 0; stage < pipeline.stages; ++stage) {
    if (next[stage] < orders[stage].size()) throw_stuck(stage, orders[stage][next[stage]]);
  }
}

}  // namespace meshplan
