#include "model/schedules/schedule.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace meshplan {
namespace {

// A prime marks the stage's second chunk.
std::string order(const Pipeline& pipeline, Count stage) {
  std::string text;
  for (const ScheduleAction& action : pipeline.schedule->order(pipeline, stage)) {
    text += fmt::format("{}{}{} ", action.pass == Pass::forward ? "F" : "B", action.micro_batch,
                        action.chunk >= pipeline.stages ? "'" : "");
  }
  return text;
}

// Narayanan et al. 2021, figures 3 and 4.
TEST(Schedule, FollowsThePapers) {
  EXPECT_EQ(order({&kGPipe, 2, 1, 3}, 0), "F0 F1 F2 B0 B1 B2 ");
  EXPECT_EQ(order({&kOneFOneB, 3, 1, 4}, 0), "F0 F1 F2 B0 F3 B1 B2 B3 ");
  EXPECT_EQ(order({&kOneFOneB, 3, 1, 4}, 2), "F0 B0 F1 B1 F2 B2 F3 B3 ");
  EXPECT_EQ(order({&kInterleaved, 2, 2, 4}, 1), "F0 F1 F0' B0' F1' B1' F2 B0 F3 B1 F2' B2' F3' B3' B2 B3 ");
}

TEST(Schedule, WhatIsInFlightFollowsFromTheOrder) {
  // GPipe holds every micro-batch, and 1F1B one for each stage from here on.
  EXPECT_EQ((Pipeline{&kGPipe, 4, 1, 1'000'003}.in_flight(3)), 1'000'003);
  EXPECT_EQ((Pipeline{&kOneFOneB, 4, 1, 1'000'003}.in_flight(1)), 3);
  EXPECT_EQ((Pipeline{&kOneFOneB, 4, 1, 2}.in_flight(0)), 2);
  // PipeDream is full however short a step is.
  EXPECT_EQ((Pipeline{&kPipeDream, 4, 1, 2}.in_flight(0)), 4);
  // Megatron warms up with 2 (p - stage - 1) + (v - 1) p forward passes, and runs one more before a backward.
  EXPECT_EQ((Pipeline{&kInterleaved, 4, 3, 64}.in_flight(1)), 2 * 2 + 2 * 4 + 1);
}

// The most chunks that a stage holds from their forward to the end of their backward.
Count most_held(const Pipeline& pipeline, Count stage) {
  Count held = 0;
  Count most = 0;
  for (const ScheduleAction& action : pipeline.schedule->order(pipeline, stage)) {
    if (action.gradients != Gradients::input) held += action.pass == Pass::forward ? 1 : -1;
    most = std::max(most, held);
  }
  return most;
}

TEST(Schedule, ASplitBackwardHasItsPapersPeak) {
  constexpr Count kStages = 5;
  for (Count stage = 0; stage < kStages; ++stage) {
    // Qi et al. 2024, section 2.3: worker i, from 1, holds p - i + 1 for inputs' gradients and i - 1 for
    // weights'.
    EXPECT_EQ((Pipeline{&kZeroBubble, kStages, 1, 20}.in_flight(stage)), kStages - stage);
    EXPECT_EQ(most_held({&kZeroBubble, kStages, 1, 20}, stage), kStages);
    // Section 6: every worker has 1F1B's peak of p stages, which is 2p chunks.
    EXPECT_EQ(most_held({&kZbv, kStages, 2, 20}, stage), 2 * kStages);
    // deepseek-ai/DualPipe: PP + 1, for PP chunks.
    EXPECT_EQ(most_held({&kDualPipeV, kStages, 2, 20}, stage), 2 * kStages + 1);
  }
}

TEST(Schedule, AVGoesDownTheStagesAndBack) {
  const Pipeline pipeline{&kZbv, 4, 2, 8};
  EXPECT_EQ(pipeline.chunk_at(1, 1), 6);
  EXPECT_EQ(pipeline.stage_of(7), 0);
  EXPECT_EQ(pipeline.direction_from(Pass::forward, 2), Direction::next);
  EXPECT_EQ(pipeline.direction_from(Pass::forward, 3), std::nullopt);
  EXPECT_EQ(pipeline.direction_from(Pass::forward, 4), Direction::previous);
  EXPECT_EQ(pipeline.direction_from(Pass::backward, 7), Direction::next);
}

TEST(Schedule, ChunksAreDealtOutInTurn) {
  const Pipeline pipeline{&kInterleaved, 4, 3, 8};
  EXPECT_EQ(pipeline.chunk_at(1, 2), 9);
  EXPECT_EQ(pipeline.stage_of(9), 1);
}

TEST(Schedule, AnOrderThatCannotRunIsNamed) {
  // The first stage asks for a backward before the forward that the second one waits for.
  const PipelineSchedule upside_down{.order = [](const Pipeline& pipeline, Count stage) {
    return alternate_after(stage + 1, pipeline, stage);
  }};
  const Pipeline pipeline{&upside_down, 2, 1, 2};
  EXPECT_THAT(
      [&] { walk(pipeline, pipeline.orders(), [](Count, const ScheduleAction&) {}); },
      testing::ThrowsMessage<std::logic_error>(testing::HasSubstr("stage 0 waits for backward of chunk 0")));
}

}  // namespace
}  // namespace meshplan
