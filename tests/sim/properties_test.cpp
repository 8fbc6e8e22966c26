#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <fmt/format.h>

#include <map>
#include <set>

#include "model/lowering/lower.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

constexpr double kRounding = 1 + 1e-9;

template <class T>
T drawn_from(std::vector<T> values) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::elementOf(std::move(values)));
}

// A scenario that may also relax its training, or have a phase that only infers.
Scenario any_step() {
  const Scenario plain = test::any_scenario();
  Scenario scenario = plain;
  Task task = *plain.workload.task;
  const int inferred = drawn_from<int>({-1, -1, 0, 1});
  if (inferred == 1) task.modules.push_back({task.modules.front().architecture, false});
  if (inferred >= 0)
    task.phases.insert(task.phases.begin(), {inferred, PhaseKind::infer, drawn_from<Count>({1, 2})});
  task.trains_first = drawn_from<int>({0, 1}) == 1;
  scenario.workload.task = std::make_shared<Task>(task);
  Scenario relaxed = scenario;
  relaxed.workload.recipe.relaxed = drawn_from<Relaxations>({{},
                                                             {},
                                                             {},
                                                             {.compression = 8},
                                                             {.local_steps = 4},
                                                             {.parameter_servers = 2},
                                                             {.async_pipeline = true},
                                                             {.async_pipeline = true}});
  // Relaxations need whole weights, and few layouts would be drawn with them otherwise.
  relaxed.workload.layout.strategy = Strategy::ddp;
  relaxed.workload.layout.shard_group = 0;
  const Relaxations& drawn = relaxed.workload.recipe.relaxed;
  const bool is_relaxed = (drawn.of_gradients() || drawn.async_pipeline) && !check(relaxed);
  RC_LOG() << fmt::format("inferred module {}, relaxed {}: {} {} {} {}\n", inferred, is_relaxed,
                          drawn.compression, drawn.local_steps, drawn.parameter_servers,
                          drawn.async_pipeline);
  return is_relaxed ? relaxed : scenario;
}

// It plays every micro-batch and every segment, with no shortcut.
Recording whole_step(const Scenario& scenario) {
  return Simulation(scenario, network_rate(*scenario.cluster)).record(scenario.workload.micro_batches());
}

MemoryUse whole_memory(const Scenario& scenario, const StepProgram& program) {
  MemoryUse fullest;
  for (const StageProgram& stage : program.stages) {
    const Ledger ledger = keep_ledger(work_of(scenario.workload), stage);
    fullest = fuller(fullest, memory_use(scenario, stage.persistent, ledger.peak, ledger.pass_peak));
  }
  return fullest;
}

RC_GTEST_PROP(Properties, TheBoundNeverExceedsTheSimulation, ()) {
  const Scenario scenario = any_step();
  const LayoutBound blocks(scenario, network_rate(*scenario.cluster));
  const Bound bound = blocks.bound(scenario);
  const Recording recording = whole_step(scenario);
  const MemoryUse memory = whole_memory(scenario, recording.program);
  RC_ASSERT(bound.step.value() <= recording.timeline.step.value() * kRounding);
  RC_ASSERT(pipeline_bound(scenario, blocks).value() <= recording.timeline.step.value() * kRounding);
  RC_ASSERT(bound.memory.device.value() <= memory.device.value() * kRounding);
  RC_ASSERT(bound.memory.host.value() <= memory.host.value() * kRounding);
}

RC_GTEST_PROP(Properties, ShortcutsKeepTheAnswer, ()) {
  const Scenario scenario = any_step();
  const Recording recording = whole_step(scenario);
  const Prediction prediction = predict(scenario);
  RC_ASSERT(std::abs(prediction.time.step / recording.timeline.step - 1) <
            (scenario.workload.layout.pp > 1 ? 0.01 : 0.001));
  const MemoryUse least = Simulation(scenario, network_rate(*scenario.cluster)).least_memory();
  RC_ASSERT(prediction.memory.device.value() >= least.device.value());
  RC_ASSERT(std::abs(least.device / whole_memory(scenario, recording.program).device - 1) < 0.005);
}

// The trace of a pipeline that is never flushed is cut to the forecast's length, so this checks that length.
RC_GTEST_PROP(Properties, AStepHoldsEachMicroBatchOnce, ()) {
  const Scenario scenario = any_step();
  const Recording recording = whole_step(scenario);
  const bool flushes = scenario.workload.schedule().flushes;
  const auto is_in_step = [&](Seconds end) {
    return end > Seconds() && (flushes || end < recording.timeline.step);
  };
  for (std::size_t stage = 0; stage < recording.program.stages.size(); ++stage) {
    const Count last = scenario.workload.pipeline().chunk_at(static_cast<Count>(stage), 0);
    const std::vector<Action>& actions = recording.program.stages[stage].actions;
    const std::vector<Seconds>& ends = recording.timeline.stages[stage].action_ends;
    Count backwards = 0;
    for (std::size_t i = 0; i < actions.size(); ++i) {
      const auto* compute = std::get_if<Compute>(&actions[i]);
      if (compute != nullptr && compute->pass == Pass::backward && compute->gradients != Gradients::weight &&
          compute->block == recording.program.chunks[last].first && is_in_step(ends[i]))
        ++backwards;
    }
    // The cut may fall inside a pass, and a stage may take its micro-batches in bursts.
    const Count slack = flushes ? 0 : scenario.workload.layout.pp;
    RC_ASSERT(std::abs(backwards - recording.micro_batches) <= slack);
  }
}

TEST(Extrapolation, RealLayoutsStayWithinATenthOfAPercent) {
  for (const char* node : {"dgx-h100", "p4d.24xlarge"}) {
    for (const char* layout :
         {"strategy: fsdp", "strategy: zero1, tp: 8", "strategy: zero1, tp: 4, pp: 4",
          "tp: 8, pp: 8, recompute: full", "strategy: zero1, tp: 4, pp: 4, virtual_stages: 5",
          "tp: 2, pp: 8, schedule: gpipe"}) {
      const Scenario scenario = test::scenario(fmt::format(
          "model: llama-3.1-70b\ntraining: {{framework: megatron, seq_len: 4096, global_batch: 2048}}\n"
          "cluster: {{node: {}, nodes: 16}}\nlayout: {{{}}}",
          node, layout));
      EXPECT_NEAR(predict(scenario).time.step / whole_step(scenario).timeline.step, 1, 0.001)
          << node << ", " << layout;
    }
  }
}

RC_GTEST_PROP(Properties, PartsAddUpAndNoneIsNegative, ()) {
  const Prediction prediction = predict(any_step());
  RC_ASSERT(std::abs(prediction.time.parts.total() / prediction.time.step - 1) < 1e-9);
  for (const Seconds part : prediction.time.parts.values) RC_ASSERT(part.value() >= 0.0);
  RC_ASSERT(prediction.mfu > 0.0);
  RC_ASSERT(prediction.mfu < 1.0);
}

RC_GTEST_PROP(Properties, EveryAllocationIsFreedAndEveryTransferAwaited, ()) {
  const Workload workload = any_step().workload;
  const ModelWork work = work_of(workload);
  for (const StageProgram& stage : lower(workload, work, workload.micro_batches()).stages) {
    std::set<std::pair<BufferKind, int>> live;
    std::set<int> started;
    for (const Action& action : stage.actions) {
      bool is_valid = true;
      if (const auto* a = std::get_if<Allocate>(&action))
        is_valid = live.emplace(a->buffer.kind, a->buffer.subject).second;
      if (const auto* f = std::get_if<Free>(&action))
        is_valid = live.erase({f->buffer.kind, f->buffer.subject}) == 1;
      if (const auto* start = std::get_if<Start>(&action)) is_valid = started.insert(start->transfer).second;
      if (const auto* wait = std::get_if<Wait>(&action)) is_valid = started.erase(wait->transfer) == 1;
      if (!is_valid) RC_FAIL(describe(action, stage));
    }
    RC_ASSERT(live.empty());
    RC_ASSERT(started.empty());
    for (const Bytes left : (keep_ledger(work, stage).end - stage.persistent.device).values) {
      RC_ASSERT(std::abs(left.value()) < 1.0);
    }
  }
}

// Stricter than the engine, and as a real transport is: a send ends only once its receive has been posted.
RC_GTEST_PROP(Properties, NoProgramDeadlocks, ()) {
  const Workload workload = any_step().workload;
  const StepProgram program = lower(workload, work_of(workload), workload.micro_batches());
  std::map<int, int> ends_posted;
  std::vector<std::size_t> next(program.stages.size());
  const auto can_run = [&](const StageProgram& stage, const Action& action) {
    const auto* start = std::get_if<Start>(&action);
    const auto* wait = std::get_if<Wait>(&action);
    if (start == nullptr && wait == nullptr) return true;
    const Transfer& transfer = stage.transfers[start != nullptr ? start->transfer : wait->transfer];
    if (transfer.purpose != Purpose::send && transfer.purpose != Purpose::receive) return true;
    return start != nullptr ? ++ends_posted[transfer.subject] > 0 : ends_posted[transfer.subject] == 2;
  };
  for (bool moved = true; std::exchange(moved, false);) {
    for (std::size_t i = 0; i < next.size(); ++i) {
      const StageProgram& stage = program.stages[i];
      for (; next[i] < stage.actions.size() && can_run(stage, stage.actions[next[i]]); ++next[i])
        moved = true;
    }
  }
  for (std::size_t i = 0; i < next.size(); ++i) RC_ASSERT(next[i] == program.stages[i].actions.size());
}

RC_GTEST_PROP(Properties, ADegreeOfOneCostsNoCommunication, ()) {
  const Scenario scenario = any_step();
  const Mesh mesh = scenario.workload.mesh();
  for (const StageTimeline& stage : whole_step(scenario).timeline.stages) {
    for (const Span& span : stage.spans) {
      if (!span.lane) continue;
      // Even a lone worker talks to its parameter servers.
      if (scenario.workload.recipe.relaxed.parameter_servers > 0 &&
          exposed_as(*span.lane) == TimePart::data_parallel)
        continue;
      const bool is_copy = exposed_as(*span.lane) == TimePart::offload;
      RC_ASSERT((is_copy ? scenario.workload.layout.offload != Offload::none ||
                               scenario.workload.stack.offload_activations
                         : mesh.size(*span.lane) > 1));
    }
  }
}

}  // namespace
}  // namespace meshplan
