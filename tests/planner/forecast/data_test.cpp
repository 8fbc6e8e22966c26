// Jobs with lengths, held against jobs of one length each.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "base/wording.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

using testing::HasSubstr;

Forecast forecast_with(const std::string& training, const std::string& layout = "micro_batch: 4",
                       Count gpus = 1) {
  const Job job =
      test::job(fmt::format("model: llama-3.2-1b\ntraining: {{attention: flash2, {}}}\ncluster: {{gpu: "
                            "a100-sxm-80gb, gpus: {}}}\nlayout: {{{}}}",
                            training, gpus, layout));
  return forecast(job, plain_scenario(job));
}

RunTotal run_with(const std::string& training) { return forecast_with(training).run.value_or(RunTotal()); }

TEST(RealData, SamplesOfOneLengthAreAJobOfThatLength) {
  const Prediction plain = forecast_with("seq_len: 700").prediction;
  for (const char* batching : {"padded", "padding-free"}) {
    const Prediction given =
        forecast_with(fmt::format("seq_len: 4096, lengths: {{mean: 700}}, batching: {}", batching))
            .prediction;
    EXPECT_EQ(given.time.step, plain.time.step);
    EXPECT_EQ(given.memory.device, plain.memory.device);
    EXPECT_EQ(given.tokens_per_second(), plain.tokens_per_second());
  }
}

// Each drawn micro-batch is priced as a job of its own, whose samples all have the length of its longest.
TEST(RealData, AStepAndTheRunsPeakAreThoseOfDrawnBatches) {
  constexpr int kRanks = 8;
  constexpr int kSteps = 25;
  constexpr int kRuns = 201;
  constexpr double kGrain = 64;
  std::map<Count, Prediction> priced;
  const auto at_length = [&](double length) -> const Prediction& {
    const Count rounded = std::llround(length / kGrain) * static_cast<Count>(kGrain);
    if (!priced.contains(rounded))
      priced[rounded] = forecast_with(fmt::format("seq_len: {}, global_batch: 32", rounded),
                                      "micro_batch: 4, strategy: fsdp", kRanks)
                            .prediction;
    return priced[rounded];
  };
  std::mt19937_64 random(15);
  // Its mean is 1000, and its standard deviation 500.
  std::lognormal_distribution<double> lengths(std::log(1000 / std::sqrt(1.25)), std::sqrt(std::log(1.25)));
  Seconds time;
  std::vector<double> longest(kRuns);
  for (int step = 0; step < kRuns * kSteps; ++step) {
    double slowest = 0;
    for (int sample = 0; sample < 4 * kRanks; ++sample)
      slowest = std::max(slowest, std::min(8192.0, lengths(random)));
    time += at_length(slowest).time.step / (kRuns * kSteps);
    longest[step / kSteps] = std::max(longest[step / kSteps], slowest);
  }
  std::ranges::sort(longest);
  const Prediction given =
      forecast_with("seq_len: 8192, global_batch: 32, steps: 25, lengths: {mean: 1000, std: 500}",
                    "micro_batch: 4, strategy: fsdp", kRanks)
          .prediction;
  EXPECT_NEAR(given.time.step / time, 1, 0.05);
  EXPECT_NEAR(given.memory.allocated() / at_length(longest[kRuns / 2]).memory.allocated(), 1, 0.03);
}

TEST(RealData, PackedRowsHoldWholeSamplesThatAttendOnlyToThemselves) {
  const std::string rows = "seq_len: 8192, global_batch: 8, samples: 8000, batching: packed";
  const Forecast packed = forecast_with(rows + ", lengths: {mean: 800}", "micro_batch: 1");
  const Forecast full = forecast_with(rows, "micro_batch: 1");
  EXPECT_EQ(packed.run.value_or(RunTotal()).steps, 100);
  EXPECT_DOUBLE_EQ(packed.run.value_or(RunTotal()).tokens, 8000 * 800);
  EXPECT_NEAR(packed.data.value_or(DataUse()).padding, 192 / 8192.0, 1e-9);
  EXPECT_EQ(packed.prediction.memory.device, full.prediction.memory.device);
  EXPECT_LT(packed.prediction.time.step, 0.9 * full.prediction.time.step);
}

TEST(RealData, TheSavingOfPackingIsThatOfThePackedJob) {
  const std::string data = "seq_len: 2048, samples: 100k, lengths: {mean: 400, std: 300}";
  const Forecast padded = forecast_with(data);
  const PackedAlternative advice = padded.data.value_or(DataUse()).packed.value_or(PackedAlternative());
  const Forecast packed =
      forecast_with(fmt::format("{}, batching: packed, global_batch: {}", data, advice.global_batch),
                    fmt::format("micro_batch: {}", advice.micro_batch));
  EXPECT_GT(advice.saving, 0.3);
  EXPECT_NEAR(advice.saving,
              1 - packed.run.value_or(RunTotal()).training / padded.run.value_or(RunTotal()).training, 0.005);
}

TEST(RealData, RunsCountRealTokensPairsAndCompletions) {
  EXPECT_EQ(run_with("lengths: 250, batching: max-length, global_batch: 8, tokens: 1M").steps, 500);
  EXPECT_EQ(run_with("lengths: 3000, seq_len: 1000, samples: 10, epochs: 2").tokens, 20'000);
  EXPECT_EQ(run_with("task: dpo, lengths: 250, global_batch: 8, samples: 80").tokens, 40'000);
  EXPECT_EQ(run_with("task: dpo, batching: packed, global_batch: 8, samples: 80").steps, 20);
  const RunTotal grpo = run_with(
      "lengths: 100, global_batch: 64, samples: 80, "
      "rollout: {completion_len: 1000, mean_completion_len: 300, generations: 4}");
  EXPECT_EQ(grpo.steps, 5);
  EXPECT_NEAR(grpo.tokens, 80 * 4 * (100 + 300), 200);
}

TEST(WholeRun, StartsByReadingTheWeightsUnlessItPretrains) {
  // 1.24 billion weights of 2 bytes are read at 1 GB/s.
  EXPECT_NEAR((run_with("steps: 9").startup - run_with("steps: 9, task: pretrain").startup) / kSecond, 2.47,
              0.01);
  const RunTotal run = run_with("steps: 9");
  EXPECT_NEAR((run.startup + run.training) / run.time, 1, 1e-9);
}

TEST(WholeRun, EvaluationTakesForwardPassesAndHasItsOwnPeak) {
  const std::string job = "lora: {rank: 8}, global_batch: 8, steps: 100";
  const std::string layout = "micro_batch: 1, recompute: full";
  const Forecast plain = forecast_with(job, layout);
  const Forecast by_one = forecast_with(job + ", eval_samples: 80, eval_every: 25, eval_batch: 1", layout);
  EXPECT_NEAR(
      by_one.run.value_or(RunTotal()).evaluation / (4 * 10 * plain.prediction.time.parts[TimePart::forward]),
      1, 0.02);
  EXPECT_EQ(by_one.prediction.memory.device, plain.prediction.memory.device);
  // Trainer evaluates 8 at once. Their logits are there in 16 bits, in fp32, and as the log-softmax of that.
  const Prediction by_eight = forecast_with(job + ", eval_samples: 80", layout).prediction;
  EXPECT_NEAR(by_eight.memory.at_peak[MemoryPart::logits] / Bytes(8.0 * 2048 * 128256 * (2 + 4 + 4)), 1,
              0.01);
  EXPECT_THAT(wording(by_eight.notes.at(0)), HasSubstr("Evaluation sets the peak"));
}

TEST(RealData, KeysThatMeanNothingAreRefused) {
  for (const auto& [training, words] : std::map<std::string, std::string>{
           {"lengths: {mean: 0}", "training.lengths.mean: '0' is too small"},
           {"lengths: {mean: 9, std: -1}", "training.lengths.std"},
           {"lengths: {std: 9}", "training.lengths.mean: is missing"},
           {"lengths: '{mean: 9, sd: 1}'", "is not a known key"},
           {"lengths: [1, 2]", "training.lengths"},
           {"tokenizer: gpt2", "has no data file"},
           {"eval_every: 5", "Add eval_samples"},
           {"seq_len: 512, rollout: {prompt_len: 500, completion_len: 100}", "seq_len"}}) {
    EXPECT_THAT(test::refusal([&, given = training] { forecast_with(given); }), HasSubstr(words));
  }
}

}  // namespace
}  // namespace meshplan
