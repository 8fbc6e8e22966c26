#include "sim/simulation.hpp"

#include <algorithm>
#include <utility>

#include "model/lowering/lower.hpp"

namespace meshplan {
namespace {

// An extrapolation may be off by about this share of the step, unless that takes more actions than this.
constexpr double kUnsettledShare = 1e-4;
constexpr Count kMostPlayedActions = 1'000'000;

// A slow host starts with the lead that it gained while the device waited. GPipe's forwards, all in a row,
// may be bound by the host where a whole micro-batch is not.
bool settles_slowly(const Workload& workload, const LayoutBound& blocks) {
  return blocks.is_near_launch_bound(workload.stack) ||
         (workload.layout.pp > 1 && workload.layout.schedule == Schedule::gpipe);
}

Timeline carried_on(Timeline longer, const Timeline& shorter, double periods) {
  longer.step += (longer.step - shorter.step) * periods;
  for (std::size_t i = 0; i < longer.stages.size(); ++i)
    longer.stages[i].parts += (longer.stages[i].parts - shorter.stages[i].parts) * periods;
  return longer;
}

// A wait that shrinks with every period runs out before the step ends, and then something else sets the pace.
bool changes_course(const Timeline& carried) {
  return std::ranges::any_of(carried.stages, [&](const StageTimeline& stage) {
    return std::ranges::min(stage.parts.values) < carried.step * -kUnsettledShare;
  });
}

// PipeDream (Narayanan et al., 2019) never drains, so its slowest stage never idles. It reduces and updates
// after every micro-batch.
void keep_flowing(Timeline& timeline, Count micro_batches) {
  timeline.step = {};
  for (StageTimeline& stage : timeline.stages) {
    stage.parts[TimePart::pipeline_bubble] = {};
    for (const TimePart part : {TimePart::optimizer, TimePart::data_parallel})
      stage.parts[part] = stage.parts[part] * real(micro_batches);
    timeline.step = std::max(timeline.step, stage.parts.total());
  }
  for (StageTimeline& stage : timeline.stages)
    stage.parts[TimePart::pipeline_bubble] = timeline.step - stage.parts.total();
}

}  // namespace

Simulation::Simulation(const Scenario& scenario, ByteRate network_rate)
    : Simulation(scenario, std::make_shared<LayoutBound>(scenario, network_rate)) {}

// A pipeline repeats every pp micro-batches. The first two periods fill it, and the last one drains it.
Simulation::Simulation(const Scenario& scenario, const std::shared_ptr<const LayoutBound>& blocks)
    : Simulation(scenario, blocks, settles_slowly(scenario.workload, *blocks) ? 24 : 3) {}

Simulation::Simulation(Scenario scenario, std::shared_ptr<const LayoutBound> blocks, Count periods)
    : scenario_(std::move(scenario)),
      interconnect_(*scenario_.cluster, scenario_.workload.mesh(), blocks->network_rate()),
      blocks_(std::move(blocks)),
      periods_(periods) {
  const Workload& workload = scenario_.workload;
  const Count micro_batches = workload.micro_batches();
  const Count period = workload.layout.pp;
  const Count shorter = periods * period + micro_batches % period;
  if (micro_batches <= 2 * shorter + period) {
    programs_.push_back(lower(workload, blocks_->work(), micro_batches));
    return;
  }
  programs_.push_back(lower(workload, blocks_->work(), shorter));
  programs_.push_back(lower(workload, blocks_->work(), shorter + period));
  further_periods_ = real(micro_batches - shorter - period) / real(period);
}

std::vector<MemoryUse> Simulation::stage_memory() const {
  const Workload& workload = scenario_.workload;
  const StepProgram& program = programs_.front();
  // Only GPipe holds more as the step gets longer: the activations of every micro-batch that was left out.
  const bool grows = extrapolates() && workload.layout.pp > 1 && workload.layout.schedule == Schedule::gpipe;
  const double left_out = (further_periods_ + 1) * real(workload.layout.pp);
  std::vector<MemoryUse> stages;
  for (Count index = 0; index < workload.layout.pp; ++index) {
    MemoryParts earlier;
    for (int block = program.chunks[index].first; grows && block < program.chunks[index].end; ++block) {
      earlier += blocks_->work()[workload.model().blocks[block]].footprint.kept * left_out;
    }
    const Ledger ledger = keep_ledger(workload, blocks_->work(), program.stages[index]);
    MemoryParts peak = larger(ledger.peak, ledger.filling_peak + earlier);
    if (workload.recipe.relaxed.async_pipeline) {
      // Each micro-batch in flight keeps the weights that its forward used.
      peak[MemoryPart::weights] = peak[MemoryPart::weights] * real(workload.layout.pp - index);
    }
    MemoryUse use = memory_use(scenario_, program.stages[index].persistent, peak);
    use.stage = index;
    stages.push_back(use);
  }
  return stages;
}

MemoryUse Simulation::memory() const { return fullest_of(stage_memory()); }

Timeline Simulation::play(const StepProgram& program) const {
  return simulate(scenario_, program, blocks_->costs(), interconnect_, Detail::totals);
}

Timeline Simulation::extrapolate() const {
  Timeline timeline = carried_on(play(programs_.back()), play(programs_.front()), further_periods_);
  if (changes_course(timeline) && size() < kMostPlayedActions / 4) {
    const Simulation longer(scenario_, blocks_, 4 * periods_);
    return longer.extrapolates() ? longer.extrapolate() : longer.play(longer.programs_.front());
  }
  // A stage that is only a little slower than the rest may not set the pace yet, but the bound knows it will.
  timeline.step =
      std::max({timeline.step, blocks_->bound(scenario_).step, pipeline_bound(scenario_, *blocks_)});
  for (StageTimeline& stage : timeline.stages) {
    for (Seconds& part : stage.parts.values) part = std::max(part, Seconds());
    stage.parts = stage.parts * (timeline.step / stage.parts.total());
  }
  return timeline;
}

StepTime Simulation::time() const {
  Timeline timeline = extrapolates() ? extrapolate() : play(programs_.front());
  if (scenario_.workload.recipe.relaxed.async_pipeline)
    keep_flowing(timeline, scenario_.workload.micro_batches());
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
  Recording recording{micro_batches, lower(scenario_.workload, blocks_->work(), micro_batches)};
  recording.timeline = simulate(scenario_, recording.program, blocks_->costs(), interconnect_, Detail::spans);
  for (const StageProgram& stage : recording.program.stages) {
    keep_ledger(scenario_.workload, blocks_->work(), stage, &recording.memory.emplace_back());
  }
  return recording;
}

}  // namespace meshplan
