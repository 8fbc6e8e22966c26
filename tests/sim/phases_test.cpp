#include <fmt/core.h>
#include <gtest/gtest.h>

#include "model/lowering/lower.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

constexpr double kParametersOf1B = 1'235'814'400;
constexpr double kParametersOf8B = 8'030'261'248;

Scenario in_bf16(const std::string& model, const std::string& layout = "") {
  return test::scenario(fmt::format(
      "model: {}\ntraining: {{framework: megatron, precision: bf16, global_batch: 16}}\nlayout: {{{}}}",
      model, layout));
}

// An 8B teacher runs before the 1B model trains.
Scenario distillation(const std::string& layout = "") {
  Scenario scenario = in_bf16("llama-3.2-1b", layout);
  const Module teacher{in_bf16("llama-3.1-8b").workload.task->modules.front().architecture, false};
  scenario.workload.task = std::make_shared<Task>(Task{{scenario.workload.task->modules.front(), teacher},
                                                       {{1, PhaseKind::infer}, {0, PhaseKind::train}}});
  return scenario;
}

double bytes_sent(const Workload& workload, Purpose purpose) {
  const StageProgram stage = lower(workload, work_of(workload), 1).stages.front();
  Bytes sent;
  for (const Action& action : stage.actions) {
    const auto* start = std::get_if<Start>(&action);
    if (start == nullptr || stage.transfers.at(start->transfer).purpose != purpose) continue;
    for (const CommOp& comm : stage.transfers.at(start->transfer).comms) sent += comm.bytes;
  }
  return sent.value();
}

TEST(Phases, AFrozenModuleAddsItsForwardAndItsWeightsAlone) {
  const Prediction both = predict(distillation());
  const Prediction student = predict(in_bf16("llama-3.2-1b"));
  const Prediction teacher = predict(in_bf16("llama-3.1-8b"));
  EXPECT_NEAR(both.time.parts[TimePart::forward] / student.time.parts[TimePart::forward], 1, 1e-9);
  EXPECT_NEAR(both.time.parts[TimePart::inference] / teacher.time.parts[TimePart::forward], 1, 1e-9);
  EXPECT_NEAR(both.time.parts[TimePart::backward] / student.time.parts[TimePart::backward], 1, 1e-9);
  EXPECT_NEAR((both.memory.persistent - student.memory.persistent).value(), 2 * kParametersOf8B, 1);
  EXPECT_NEAR((both.memory.allocated() - student.memory.allocated()).value(), 2 * kParametersOf8B, 1);
  EXPECT_EQ(both.counts.parameters, kParametersOf1B);
}

TEST(Phases, AShardedFrozenModuleIsGatheredOnceAndNeverReduced) {
  const Workload both = distillation("strategy: fsdp").workload;
  const Workload student = in_bf16("llama-3.2-1b", "strategy: fsdp").workload;
  EXPECT_NEAR(bytes_sent(both, Purpose::gather) - bytes_sent(student, Purpose::gather), 2 * kParametersOf8B,
              1);
  EXPECT_NEAR(bytes_sent(both, Purpose::reduce), bytes_sent(student, Purpose::reduce), 1);
}

TEST(Phases, APipelineSendsTheActivationsOfEveryPhaseForward) {
  // A sequence has 2048 tokens, and the two models are 2048 and 4096 wide.
  EXPECT_EQ(bytes_sent(distillation("pp: 2").workload, Purpose::send), 2048 * (2048 + 4096) * 2);
}

TEST(Phases, TwoPhasesOfOneModuleShareItsWeights) {
  const Scenario once = in_bf16("llama-3.2-1b", "strategy: fsdp");
  Scenario twice = once;
  twice.workload.task = std::make_shared<Task>(
      Task{once.workload.task->modules, {{0, PhaseKind::infer}, {0, PhaseKind::train}}});
  EXPECT_EQ(predict(twice).memory.persistent, predict(once).memory.persistent);
  EXPECT_NEAR(bytes_sent(twice.workload, Purpose::gather) - bytes_sent(once.workload, Purpose::gather),
              2 * kParametersOf1B, 1);
}

TEST(Phases, TheLayoutMustSuitEveryModule) {
  // The teacher has 32 layers, and the student 16.
  Scenario swapped = distillation();
  Task task = *swapped.workload.task;
  std::swap(task.modules[0].architecture, task.modules[1].architecture);
  swapped.workload.task = std::make_shared<Task>(task);
  swapped.workload.layout = {.pp = 8, .schedule = Schedule::interleaved, .virtual_stages = 4};
  EXPECT_EQ(check(swapped).value_or(Problem()).key, "layout.virtual_stages");
}

}  // namespace
}  // namespace meshplan
