#include "sim/engine/engine.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "model/lowering/lower.hpp"
#include "sim/engine/critical_path.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

CommCost transfer(double seconds, Link link, double drag = 0) {
  CommCost cost{.duration = Seconds(seconds), .drag = drag};
  cost.busy[link] = cost.duration;
  return cost;
}

double finish_of_last(const CommCost& first, Axis first_axis, const CommCost& second, Axis second_axis) {
  Device device;
  device.start(first, first_axis);
  device.wait(device.start(second, second_axis));
  return device.now().value();
}

TEST(Device, TransfersQueueShareOrPass) {
  const CommCost lengthy = transfer(3, Link::network);
  // One communicator: 3 + 1. One link: half speed. Neither: 1.
  EXPECT_DOUBLE_EQ(finish_of_last(lengthy, Axis::data, transfer(1, Link::intra_node), Axis::data), 4);
  EXPECT_DOUBLE_EQ(finish_of_last(lengthy, Axis::data, transfer(1, Link::network), Axis::tensor), 2);
  EXPECT_DOUBLE_EQ(finish_of_last(lengthy, Axis::data, transfer(1, Link::intra_node), Axis::tensor), 1);
}

TEST(Device, ATransferSlowsTheComputeThatItOverlaps) {
  // For 2 s compute runs at 0.75 and does 1.5 of its 4; the rest takes 2.5.
  Device device;
  device.start(transfer(2, Link::network, 0.25), Axis::data);
  device.run(Seconds(4), {}, TimePart::forward);
  EXPECT_DOUBLE_EQ(device.now().value(), 4.5);
}

TEST(Device, TheHostRunsAheadUntilItFallsBehind) {
  Device device;
  device.run(Seconds(5), Seconds(1), TimePart::forward);
  device.run(Seconds(1), Seconds(4), TimePart::forward);
  EXPECT_DOUBLE_EQ(device.now().value(), 6);
  device.run(Seconds(1), Seconds(4), TimePart::forward);
  EXPECT_DOUBLE_EQ(device.now().value(), 9);
  EXPECT_DOUBLE_EQ(device.timeline().parts[TimePart::host].value(), 2);
}

// Eight layers on four stages. A layer takes 100 s forward and 200 s backward, so that all else is as
// nothing.
class FourStages : public testing::Test {
 protected:
  void lower_with(const std::string& layout) {
    scenario = test::scenario(
        "model: {layers: 8, hidden: 64, heads: 4, ffn: 64, vocab: 64}\n"
        "training: {global_batch: 12}\ncluster: {gpus: 4}\nlayout: {pp: 4, " +
        layout + "}");
    program = lower(scenario.workload, work_of(scenario.workload), 12);
  }

  // A layer takes 100 s forward and 200 s backward, of which `weights` go to its weights.
  Timeline play(Seconds weights = Seconds(100)) {
    ModelCosts costs(3);
    costs[1][Pass::forward].segments = {{.device = Seconds(100)}};
    PassCost& backward = costs[1][Pass::backward];
    backward.segments = {{.device = Seconds(200), .weights_device = weights, .part = TimePart::backward}};
    backward.weights_device = weights;
    return simulate(program, work_of(scenario.workload), costs, StepCosts(scenario, ByteRate(1)),
                    Detail::spans);
  }

  Scenario scenario;
  StepProgram program;
};

// Twelve micro-batches keep a stage of two layers busy for 7,200 s.
TEST_F(FourStages, ASplitBackwardHasItsPapersBubble) {
  const auto bubble = [&](const std::string& schedule, double weights) {
    lower_with("schedule: " + schedule);
    return play(Seconds(weights)).step.value() - 7200;
  };
  // Qi et al. 2024, table 2: (p - 1)(TF + TB - TW), where TB is the input's half and each time is a stage's.
  EXPECT_NEAR(bubble("zero-bubble", 100), 3 * (200 + 200 - 200), 1);
  EXPECT_NEAR(bubble("zero-bubble", 60), 3 * (200 + 280 - 120), 1);
  // Section 6: with equal times no stage idles once it has begun, and the last begins p - 1 chunks late.
  EXPECT_NEAR(bubble("zbv", 100), 3 * 100, 1);
  // deepseek-ai/DualPipe: (PP/2 - 1)(F&B + B - 3W) for PP chunks, where B is a whole backward and F&B is F +
  // B.
  EXPECT_NEAR(bubble("dualpipev", 100), 3 * (300 + 200 - 3 * 100), 1);
  // That counts a whole backward where the drain runs only the input's half, so with unequal halves it is a
  // bound.
  EXPECT_THAT(bubble("dualpipev", 80),
              testing::AllOf(testing::Gt(601), testing::Le(3 * (300 + 200 - 3 * 80))));
}

// Narayanan et al. 2021, section 2.2: the bubble is (p - 1)(tf + tb) / v. Here p = 4, m = 12 and tf + tb =
// 600 s.
TEST_F(FourStages, HasThePapersBubble) {
  for (const auto& [layout, bubble] :
       {std::pair{"schedule: 1f1b", 1800}, {"schedule: gpipe", 1800}, {"virtual_stages: 2", 900}}) {
    lower_with(layout);
    const Timeline timeline = play();
    EXPECT_NEAR(timeline.step.value(), 12 * 600 + bubble, 0.1) << layout;
    EXPECT_NEAR(timeline.stages.at(2).parts[TimePart::pipeline_bubble].value(), bubble, 0.1) << layout;
  }
}

// Under GPipe the stage with five layers runs its 12 x 1,500 s, and each other stage adds one micro-batch's
// 300 s.
TEST_F(FourStages, TheCriticalPathStaysOnTheSlowestStage) {
  lower_with("schedule: gpipe, stage_layers: [1, 1, 5, 1]");
  const Timeline timeline = play();
  std::vector<double> on_stage(4);
  Seconds reached;
  for (const auto& [stage, start, end] : critical_path(program, timeline)) {
    EXPECT_NEAR(start.value(), reached.value(), 1e-6);
    on_stage.at(stage) += (end - start).value();
    reached = end;
  }
  EXPECT_NEAR(reached.value(), timeline.step.value(), 1e-6);
  EXPECT_THAT(on_stage, testing::Pointwise(testing::DoubleNear(0.1), {300, 300, 18000, 300}));
}

TEST_F(FourStages, ADeadlockNamesWhatEachStageWaitsOn) {
  lower_with("schedule: 1f1b");
  StageProgram& first = program.stages.at(0);
  std::erase_if(first.actions, [&](const Action& action) {
    const auto* start = std::get_if<Start>(&action);
    const auto* wait = std::get_if<Wait>(&action);
    return (start || wait) &&
           first.transfers.at(start ? start->transfer : wait->transfer).purpose == Purpose::send;
  });
  EXPECT_THAT([&] { play(); },
              testing::ThrowsMessage<std::logic_error>(testing::HasSubstr("stage 1 is at 'wait receive 0'")));
}

}  // namespace
}  // namespace meshplan
