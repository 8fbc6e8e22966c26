// A pipeline schedule is a value: where chunks sit, and the order of each stage's passes. Lowering, the
// bounds and the ledger derive all else from it. Each schedule is defined in a file of its own in this
// folder.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/enums.hpp"
#include "base/units.hpp"

namespace meshplan {

enum class Pass : std::uint8_t { forward, backward };
constexpr auto enum_names(Pass /*tag*/) { return names("forward", "backward"); }

// The gradients that a backward pass computes. Only those of its input keep another stage waiting, so a
// schedule may leave those of the weights for later.
enum class Gradients : std::uint8_t { both, input, weight };
constexpr auto enum_names(Gradients /*tag*/) { return names("both", "input", "weight"); }

// One pass of one micro-batch through one chunk.
struct ScheduleAction {
  Pass pass = Pass::forward;
  int chunk = 0;
  int micro_batch = 0;
  Gradients gradients = Gradients::both;
  bool paired = false;  // Its result is sent only after the next action, together with that one's.
};

using StageOrder = std::vector<ScheduleAction>;

struct Pipeline;

// How chunks are dealt out, in PyTorch's words: in turn, or down the stages and back up.
enum class Placement : std::uint8_t { loop, v };

// A message goes to the stage after its sender's, or to the one before.
enum class Direction : std::uint8_t { next, previous };
constexpr auto enum_names(Direction /*tag*/) { return names("next", "previous"); }

struct PipelineSchedule {
  std::string_view title;
  StageOrder (*order)(const Pipeline& pipeline, Count stage);
  Placement placement = Placement::loop;
  Count usual_virtual_stages = 1;
  bool interleaves = false;  // A stage may hold any number of chunks.
  bool splits_backward = false;
  bool flushes = true;  // Otherwise the pipeline never drains, and every backward ends in an update.

  [[nodiscard]] bool takes(Count virtual_stages) const {
    return interleaves || virtual_stages == usual_virtual_stages;
  }
};

// The schedules that a layout may name.
enum class Schedule : std::uint8_t { gpipe, one_f_one_b, interleaved, zero_bubble, zbv, dualpipev };
constexpr auto enum_names(Schedule /*tag*/) {
  return names("gpipe", "1f1b", "interleaved", "zero-bubble", "zbv", "dualpipev");
}
extern const PipelineSchedule kGPipe, kOneFOneB, kInterleaved, kZeroBubble, kZbv, kDualPipeV;
inline constexpr EnumMap<Schedule, const PipelineSchedule*> kSchedules{
    {&kGPipe, &kOneFOneB, &kInterleaved, &kZeroBubble, &kZbv, &kDualPipeV}};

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

  // The chunk that a stage holds as its first, second and so on.
  [[nodiscard]] Count chunk_at(Count stage, Count index) const {
    return index * stages + (goes_back(index) ? stages - 1 - stage : stage);
  }
  [[nodiscard]] Count stage_of(Count chunk) const {
    return chunk_at(chunk % stages, chunk / stages) % stages;
  }

  // Where a pass through a chunk sends its result. It sends none at the ends of the model, or to its own
  // stage.
  [[nodiscard]] std::optional<Direction> direction_from(Pass pass, Count chunk) const;

  // The way by which a pass gets its input, as its sender sees it.
  [[nodiscard]] std::optional<Direction> direction_into(Pass pass, Count chunk) const {
    const Count from = pass == Pass::forward ? chunk - 1 : chunk + 1;
    return from < 0 || from == chunks() ? std::nullopt : direction_from(pass, from);
  }

  [[nodiscard]] std::vector<StageOrder> orders() const;

  // The most forward passes that a stage has run without the backward for their input.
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

  // Whether the chunks of this index lie on the stages in reverse.
  [[nodiscard]] bool goes_back(Count index) const {
    return schedule->placement == Placement::v && index % 2 == 1;
  }
};

// The order that most schedules share: `warm_up` forward passes, and then a backward and a forward in turn.
// Micro-batches go through a stage's chunks in rounds of one period, and the last round takes those left
// over.
StageOrder alternate_after(Count warm_up, const Pipeline& pipeline, Count stage);

// Enough forward passes for a whole round to go through all of a stage's chunks but the last.
Count warm_up_of_last_stage(const Pipeline& pipeline);

// Writes the order of a stage that holds two chunks. Each takes the micro-batches in turn, and those past the
// step's last are left out, so that a short step has the order of a long one.
class OrderWriter {
 public:
  OrderWriter(const Pipeline& pipeline, Count stage) : pipeline_(pipeline), stage_(stage) {}

  // `index` is 0 for the stage's first chunk, and 1 for its second.
  void forward(Count index) { add(Pass::forward, index, forwards_.at(index)++, Gradients::both); }
  void backward(Count index) { add(Pass::backward, index, inputs_.at(index)++, Gradients::both); }
  void input_gradient(Count index);

  // A forward through one chunk is paired with a backward through the other.
  void pair(Count forward_index);

  // It goes with the oldest input gradient that still lacks it, of one chunk or of either.
  void weight_gradient(std::optional<Count> index = std::nullopt);

  // Ends the order with the weight gradients that are left.
  StageOrder finish();

 private:
  void add(Pass pass, Count index, Count micro_batch, Gradients gradients);

  const Pipeline& pipeline_;
  Count stage_;
  std::array<Count, 2> forwards_{};
  std::array<Count, 2> inputs_{};
  std::vector<std::pair<Count, Count>> waiting_;  // Each is an index and a micro-batch.
  StageOrder order_;
};

[[noreturn]] void throw_stuck(Count stage, const ScheduleAction& action);

// Calls `visit(stage, action)` for every action, after those that come before it on its stage and for its
// micro-batch.
template <class Visit>
void walk(const Pipeline& pipeline, const std::vector<StageOrder>& orders, Visit visit) {
  // A micro-batch goes down the chunks and back, so it makes twice as many passes as there are chunks.
  const Count last_pass = 2 * pipeline.chunks() - 1;
  std::vector<Count> passes_done(pipeline.micro_batches);
  std::vector<std::size_t> next(orders.size());
  // A weight gradient needs nothing from another stage.
  const auto is_ready = [&](const ScheduleAction& action) {
    return action.gradients == Gradients::weight ||
           passes_done[action.micro_batch] ==
               (action.pass == Pass::forward ? action.chunk : last_pass - action.chunk);
  };
  for (bool moved = true; moved;) {
    moved = false;
    for (Count stage = 0; stage < pipeline.stages; ++stage) {
      for (std::size_t& i = next[stage]; i < orders[stage].size(); ++i, moved = true) {
        const ScheduleAction& action = orders[stage][i];
        if (!is_ready(action) || (action.paired && !is_ready(orders[stage][i + 1]))) break;
        if (action.gradients != Gradients::weight) ++passes_done[action.micro_batch];
        visit(stage, action);
      }
    }
  }
  for (Count stage = 0; stage < pipeline.stages; ++stage) {
    if (next[stage] < orders[stage].size()) throw_stuck(stage, orders[stage][next[stage]]);
  }
}

}  // namespace meshplan
