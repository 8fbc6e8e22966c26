#include "sim/simulation.hpp"

#include <algorithm>
#include <utility>

#include "model/lowering/lower.hpp"
#include "sim/cost/rollout.hpp"
#include "sim/engine/reservation.hpp"

namespace meshplan {
namespace {

// An extrapolation may be off by about this share of the step, unless that takes more actions than this.
constexpr double kUnsettledShare = 1e-4;
constexpr Count kMostPlayedActions = 1'000'000;
// Less than this share of the step is what rounding leaves of a difference.
constexpr double kRoundingShare = 1e-12;

// The first two periods fill a pipeline, and the last one drains it.
constexpr Count kFewestPeriods = 3;
// Weight gradients that were left for later take two more to fall into their pattern.
constexpr Count kFewestSplitPeriods = 5;
// These were enough for the slow cases below, in the property tests. A step that has not settled is played
// again at several times the length.
constexpr Count kPeriodsToSettle = 24;
constexpr Count kLengthening = 4;

// A slow host starts with the lead that it gained while the device waited. A schedule that runs all its
// forwards in a row may be bound by the host where a whole micro-batch is not.
Count periods_to_play(const Workload& workload, const LayoutBound& blocks) {
  const Pipeline pipeline = workload.pipeline();
  const bool forwards_first =
      pipeline.schedule->flushes && pipeline.in_flight(0) == pipeline.micro_batches * pipeline.virtual_stages;
  if (forwards_first || blocks.is_near_launch_bound(workload.stack)) return kPeriodsToSettle;
  return pipeline.schedule->splits_backward ? kFewestSplitPeriods : kFewestPeriods;
}

// A step that is never flushed has no start or end, so it is nothing but periods.
Timeline extrapolated(Timeline longer, const Timeline& shorter, double periods, bool flushes) {
  const auto extend = [&](auto& value, const auto& before) {
    value = value * (flushes ? 1 : 0) + (value - before) * periods;
  };
  extend(longer.step, shorter.step);
  for (std::size_t i = 0; i < longer.stages.size(); ++i)
    extend(longer.stages[i].parts, shorter.stages[i].parts);
  return longer;
}

// A wait that shrinks with every period runs out before the step ends, and then something else sets the pace.
bool is_unsettled(const Timeline& timeline) {
  return std::ranges::any_of(timeline.stages, [&](const StageTimeline& stage) {
    return std::ranges::min(stage.parts.values) < timeline.step * -kUnsettledShare;
  });
}

// Keeps only the middle of a timeline, where the pipeline is full, and counts time from there.
void crop(Timeline& timeline, Seconds length) {
  const Seconds from = (timeline.step - length) / 2;
  const auto shift = [&](Seconds& time) { time = std::clamp(time - from, Seconds(), length); };
  timeline.step = length;
  for (StageTimeline& stage : timeline.stages) {
    std::ranges::for_each(stage.action_ends, shift);
    stage.parts = {};
    for (Span& span : stage.spans) {
      shift(span.start);
      shift(span.end);
      if (!span.lane) stage.parts[span.part] += span.end - span.start;
    }
    std::erase_if(stage.spans, [](const Span& span) { return span.end == span.start; });
  }
}

// Every stage syncs its weights and waits for the rollout, within its first action.
void put_first(Timeline& timeline, const TimeParts& rollout) {
  const Seconds synced = rollout[TimePart::weight_sync];
  const Seconds length = rollout.total();
  timeline.step += length;
  for (StageTimeline& stage : timeline.stages) {
    stage.parts += rollout;
    if (stage.spans.empty()) continue;
    for (Seconds& end : stage.action_ends) end += length;
    for (Span& span : stage.spans) {
      span.start += length;
      span.end += length;
    }
    stage.spans.insert(stage.spans.begin(), {.part = TimePart::generation, .start = synced, .end = length});
    if (synced > Seconds())
      stage.spans.insert(stage.spans.begin(), {.part = TimePart::weight_sync, .end = synced});
  }
}

}  // namespace

Simulation::Simulation(const Scenario& scenario, ByteRate network_rate)
    : Simulation(scenario, std::make_shared<LayoutBound>(scenario, network_rate)) {}

Simulation::Simulation(const Scenario& scenario, const std::shared_ptr<const LayoutBound>& blocks)
    : Simulation(scenario, blocks, periods_to_play(scenario.workload, *blocks)) {}

Simulation::Simulation(Scenario scenario, std::shared_ptr<const LayoutBound> blocks, Count periods)
    : scenario_(std::move(scenario)), blocks_(std::move(blocks)), periods_(periods) {
  const Workload& workload = scenario_.workload;
  const Pipeline pipeline = workload.pipeline();
  const Count shorter = pipeline.with_periods(periods).micro_batches;
  const Count longer = shorter + pipeline.period();
  const bool flushes = pipeline.schedule->flushes;
  if (flushes && pipeline.micro_batches <= shorter + longer) {
    programs_.push_back(lower(workload, blocks_->work(), pipeline.micro_batches));
    return;
  }
  programs_.push_back(lower(workload, blocks_->work(), shorter));
  programs_.push_back(lower(workload, blocks_->work(), longer));
  further_periods_ = real(pipeline.micro_batches - (flushes ? longer : 0)) / real(pipeline.period());
}

std::vector<MemoryUse> Simulation::stage_memory() const {
  const Workload& workload = scenario_.workload;
  const Pipeline pipeline = workload.pipeline();
  const StepProgram& program = programs_.front();
  std::vector<MemoryUse> stages;
  for (Count index = 0; index < pipeline.stages; ++index) {
    // The whole step may have more passes in flight than the short one, and each keeps its activations.
    const Count left_out =
        extrapolates() ? pipeline.in_flight(index) - pipeline.with_periods(periods_).in_flight(index) : 0;
    MemoryParts earlier;
    for (Count held = 0; left_out > 0 && held < pipeline.virtual_stages; ++held) {
      const Chunk chunk = program.chunks[pipeline.chunk_at(index, held)];
      for (int block = chunk.first; block < chunk.end; ++block)
        earlier +=
            blocks_->work().block(block).footprint.kept * (real(left_out) / real(pipeline.virtual_stages));
    }
    const Ledger ledger = keep_ledger(blocks_->work(), program.stages[index]);
    const MemoryParts peak = larger(ledger.peak, ledger.filling_peak + earlier);
    MemoryUse use = memory_use(scenario_, program.stages[index].persistent, peak, ledger.pass_peak + earlier);
    use.stage = index;
    stages.push_back(use);
  }
  return stages;
}

Timeline Simulation::play(const StepProgram& program, Detail detail) const {
  return simulate(program, blocks_->work(), blocks_->costs(), costs_, detail);
}

Timeline Simulation::extrapolate() const {
  Timeline timeline = extrapolated(play(programs_.back()), play(programs_.front()), further_periods_,
                                   scenario_.workload.schedule().flushes);
  if (is_unsettled(timeline) && size() < kMostPlayedActions / kLengthening) {
    const Simulation longer(scenario_, blocks_, kLengthening * periods_);
    return longer.extrapolates() ? longer.extrapolate() : longer.play(longer.programs_.front());
  }
  // A stage that is only a little slower than the rest may not set the pace yet, but the bound knows it will.
  timeline.step =
      std::max({timeline.step, blocks_->bound(scenario_).step, pipeline_bound(scenario_, *blocks_)});
  for (StageTimeline& stage : timeline.stages) {
    for (Seconds& part : stage.parts.values) part = part > timeline.step * kRoundingShare ? part : Seconds();
    stage.parts = stage.parts * (timeline.step / stage.parts.total());
  }
  return timeline;
}

TimeParts Simulation::rollout_time() const {
  Bytes resting;
  for (const StageProgram& stage : programs_.front().stages)
    resting = std::max(resting, stage.persistent.device.total());
  return meshplan::rollout_time(scenario_, resting);
}

Bytes Simulation::waste(const MemoryUse& use, Allocator kind, Bytes room) const {
  const Node& node = scenario_.cluster->node;
  // A CPU and a compiler have no caching allocator, and a job whose state alone is too large needs no finer
  // answer.
  if (node.gpu.is_cpu || scenario_.workload.stack.whole_graph || use.persistent > node.gpu.memory) return {};
  return node.fragmentation_factor * allocator_waste(scenario_.workload, blocks_->work(),
                                                     programs_.front().stages[use.stage], kind, room);
}

MemoryUse Simulation::with_waste(MemoryUse use, std::optional<Allocator> other) const {
  const Allocator kind = other.value_or(scenario_.workload.stack.allocator);
  // Expandable segments give back every free page when they must, however much room there is.
  const Bytes least_room = kind == Allocator::expandable ? Bytes() : use.allocated();
  // While an engine generates, the trainer has emptied its cache.
  const Bytes needed =
      use.at_peak[MemoryPart::rollout] > held_by_engine(scenario_) ? Bytes() : waste(use, kind, least_room);
  use.reserved += needed;
  use.device += needed;
  use.cached = std::clamp(scenario_.cluster->node.gpu.memory - use.device, Bytes(), use.cached);
  return use;
}

MemoryUse Simulation::with_cache(MemoryUse use) const {
  const Bytes spare = scenario_.cluster->node.gpu.memory - use.device;
  if (spare <= Bytes()) return use;
  const Bytes roomy = use.allocated() + waste(use, scenario_.workload.stack.allocator, use.reserved + spare);
  use.cached = std::min(spare, use.cached + std::max(Bytes(), roomy - use.reserved));
  return use;
}

StepTime Simulation::time() const {
  Timeline timeline = extrapolates() ? extrapolate() : play(programs_.front());
  if (scenario_.rollout) put_first(timeline, rollout_time());
  const auto idle = [](const StageTimeline& stage) { return stage.parts[TimePart::pipeline_bubble]; };
  StepTime time{timeline.step, std::ranges::min_element(timeline.stages, {}, idle)->parts};
  for (const StageTimeline& stage : timeline.stages) time.stages.push_back(stage.parts);
  return time;
}

Count Simulation::size() const {
  Count actions = 0;
  for (const StepProgram& program : programs_) {
    for (const StageProgram& stage : program.stages) actions += std::ssize(stage.actions);
  }
  return actions;
}

Recording Simulation::record(Count micro_batches) const {
  const Pipeline pipeline = scenario_.workload.pipeline();
  // A pipeline that is never flushed is full before the step and after it.
  const Count margin = pipeline.schedule->flushes ? 0 : 2 * kFewestPeriods * pipeline.period();
  Recording recording{micro_batches, lower(scenario_.workload, blocks_->work(), micro_batches + margin)};
  recording.timeline = play(recording.program, Detail::spans);
  if (margin > 0)
    crop(recording.timeline, time().step * (real(micro_batches) / real(pipeline.micro_batches)));
  for (const StageProgram& stage : recording.program.stages) {
    auto& [during, peak, at_peak] = recording.memory.emplace_back();
    keep_ledger(blocks_->work(), stage, &during);
    for (MemoryParts& parts : during) parts = tensors_held(scenario_, parts);
    if (scenario_.rollout)
      during.front() = larger(during.front(), while_generating(scenario_, stage.persistent.device));
    peak = std::ranges::max_element(during, {}, &MemoryParts::total) - during.begin();
    at_peak = held_tensors(blocks_->work(), stage, peak, during[peak]);
  }
  if (scenario_.rollout)
    put_first(recording.timeline, rollout_time() * (real(micro_batches) / real(pipeline.micro_batches)));
  recording.critical_path = critical_path(recording.program, recording.timeline);
  return recording;
}

}  // namespace meshplan
