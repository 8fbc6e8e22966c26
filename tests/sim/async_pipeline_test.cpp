#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

// There are 16 micro-batches on four stages.
Prediction on_four_stages(bool async, const std::string& training = "", const std::string& layout = "") {
  return test::prediction(
      fmt::format("model: llama-3.1-8b\ncluster: {{gpus: 4}}\nlayout: {{pp: 4, {}}}\n"
                  "training: {{framework: megatron, global_batch: 16, async_pipeline: {}, {}}}",
                  layout, async, training));
}

TEST(AsyncPipeline, StashesOnlyTheWeightsThatTrain) {
  const auto weights = [](bool async) {
    return on_four_stages(async, "method: lora").stage_memory.at(0).at_peak[MemoryPart::weights].value();
  };
  // The first stage keeps three more bf16 copies of its eight layers' adapters. Those of rank 16 have 16 rows
  // or columns for the inputs and outputs of q, k, v, o, gate, up and down.
  const double adapters = 8.0 * 16 * (2 * (4096 + 4096) + 2 * (4096 + 1024) + 3 * (4096 + 14336));
  EXPECT_NEAR(weights(true) - weights(false), 3 * 2 * adapters, 1);
}

TEST(AsyncPipeline, UpdatesAfterEveryMicroBatchWhereverTheOptimizerIs) {
  const auto spent = [](bool async, TimePart part, const std::string& layout) {
    return on_four_stages(async, "", layout).time.stages.at(3)[part];
  };
  EXPECT_NEAR(spent(true, TimePart::optimizer, "") / spent(false, TimePart::optimizer, ""), 16, 0.01);
  EXPECT_NEAR(spent(true, TimePart::offload, "offload: optimizer") /
                  spent(false, TimePart::offload, "offload: optimizer"),
              16, 0.2);
}

TEST(AsyncPipeline, ItsTraceIsTheForecastStep) {
  const Prediction prediction = on_four_stages(true);
  const Recording recording = record_step(prediction.scenario);
  EXPECT_DOUBLE_EQ(recording.timeline.step.value(), prediction.time.step.value());
  for (std::size_t stage = 0; stage < 4; ++stage) {
    for (const TimePart part : {TimePart::forward, TimePart::backward, TimePart::optimizer})
      EXPECT_NEAR(recording.timeline.stages.at(stage).parts[part] / prediction.time.stages.at(stage)[part], 1,
                  1e-6);
  }
}

}  // namespace
}  // namespace meshplan
