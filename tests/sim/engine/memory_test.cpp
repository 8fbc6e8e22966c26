#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

Prediction predict_8b(const std::string& training, const std::string& layout) {
  return test::prediction(
      fmt::format("model: llama-3.1-8b\ncluster: {{nodes: 8}}\n"
                  "training: {{seq_len: 16, global_batch: 128, {}}}\nlayout: {{{}}}",
                  training, layout));
}

// Between the end of backward and the update.
double state_per_parameter(const Prediction& prediction) {
  const Recording step = record_step(prediction.scenario);
  const std::vector<Action>& actions = step.program.stages.at(0).actions;
  const auto norm =
      std::ranges::find_if(actions, [](const Action& a) { return std::holds_alternative<GradientNorm>(a); });
  const MemoryParts& parts = step.memory.at(0).during.at(norm - actions.begin());
  return (parts.total() - parts[MemoryPart::buffers]).value() / 8'030'261'248;
}

// Rajbhandari et al., ZeRO, figure 1, with N = 64: 2 bytes of weights, 2 of gradients and K = 12.
TEST(Memory, HasZerosBytesAParameter) {
  const std::string legacy = "framework: megatron-legacy, precision: fp16-mixed";
  EXPECT_NEAR(state_per_parameter(predict_8b(legacy, "strategy: ddp")), 16, 1e-9);
  EXPECT_NEAR(state_per_parameter(predict_8b(legacy, "strategy: zero1")), 4 + 12.0 / 64, 1e-9);
  EXPECT_NEAR(state_per_parameter(predict_8b(legacy, "strategy: zero2")), 2 + 14.0 / 64, 1e-9);
  EXPECT_NEAR(state_per_parameter(predict_8b(legacy, "strategy: zero3")), 16.0 / 64, 1e-9);
}

TEST(Memory, ARecordingReachesThePeakAndNamesAllOfIt) {
  for (const char* layout :
       {"strategy: fsdp", "strategy: zero3, recompute: full", "pp: 4, schedule: zbv", "tp: 4, pp: 2"}) {
    const Prediction prediction = predict_8b("framework: torchtitan", layout);
    Bytes most;
    for (const auto& [during, peak, at_peak] : record_step(prediction.scenario).memory) {
      Bytes named;
      for (const HeldTensors& tensors : at_peak) named += tensors.bytes;
      EXPECT_NEAR(named / during.at(peak).total(), 1, 1e-6) << layout;
      for (const MemoryParts& held : during) most = std::max(most, held.total());
    }
    EXPECT_NEAR(most / prediction.memory.allocated(), 1, 1e-9) << layout;
  }
}

// Each of 32 layers keeps its input, of 4,096 x 4,096 values of two bytes.
TEST(Memory, TheTensorsAtThePeakHaveTheCheckpoints) {
  const Recording step =
      record_step(test::scenario("model: llama-3.1-8b\ntraining: {seq_len: 4096, method: lora, precision: "
                                 "bf16}\nlayout: {recompute: full}"));
  const std::vector<HeldTensors>& held = step.memory.at(0).at_peak;
  const auto checkpoints = std::ranges::find(held, HeldTensors::Origin::checkpoints, &HeldTensors::origin);
  ASSERT_NE(checkpoints, held.end());
  EXPECT_EQ(checkpoints->count, 32);
  EXPECT_NEAR(checkpoints->bytes / kGiB, 1, 0.01);
}

TEST(Memory, RestsAsEachRecipeShould) {
  const auto persistent = [](const std::string& training, const std::string& layout) {
    return predict_8b(training, layout).memory.persistent.value() / 8'030'261'248;
  };
  // Megatron-Core's table for the distributed optimizer with fp32 gradients: 6 + 12 / d.
  EXPECT_NEAR(persistent("framework: megatron", "strategy: zero1"), 6 + 12.0 / 64, 1e-9);
  EXPECT_NEAR(persistent("", "strategy: hsdp"), 12.0 / 8, 1e-9);
  EXPECT_NEAR(persistent("optimizer: lion", "strategy: fsdp"), 8.0 / 64, 1e-9);
  EXPECT_NEAR(persistent("optimizer: adamw-8bit, precision: bf16", "strategy: fsdp"),
              (2 + 2 + 8.0 / 256) / 64, 1e-9);
}

// A rank has 125 million parameters. Their moments take 8 bytes each, and the rest is pinned in powers of
// two: 512 MiB each for master weights and fp32 gradients, and 256 MiB each for 16-bit gradients and weights.
TEST(Memory, OffloadMovesStateToTheHost) {
  const Bytes idle = predict_8b("", "strategy: zero3").memory.host;
  for (const auto& [offload, pinned_mib] : {std::pair{"all", 1536.0}, {"optimizer", 1280.0}}) {
    const MemoryUse memory = predict_8b("", fmt::format("strategy: zero3, offload: {}", offload)).memory;
    EXPECT_NEAR((memory.host - idle).value() / 8, 8 * 8'030'261'248.0 / 64 + (pinned_mib * kMiB).value(), 1);
    EXPECT_EQ(memory.at_peak[MemoryPart::optimizer], Bytes());
  }
  EXPECT_EQ(test::prediction("model: llama-3.1-70b\ncluster: {gpu: a100-sxm-80gb, host_memory_gib: 1024}\n"
                             "layout: {strategy: zero3, offload: all, recompute: full}")
                .limit,
            Limit::host_memory);
}

// Peak bytes from PyTorch's memory tracker on transformers' Llama, one case for each place that the peak
// falls. FSDP was applied by hand, and not by accelerate.
TEST(Memory, PeaksMatchPyTorchsTraces) {
  const std::vector<std::tuple<std::string, int, std::string, std::string, double>> traces{
      {"llama-3.2-1b", 1, "precision: bf16, seq_len: 2048", "", 14'162'236'240},
      {"llama-3.2-1b", 1, "precision: bf16, seq_len: 512", "", 10'937'193'296},
      {"llama-3.2-1b", 1, "precision: bf16, seq_len: 2048, attention: eager", "", 27'244'270'416},
      {"llama-3.2-1b", 1, "seq_len: 2048", "", 24'728'617'808},
      {"llama-3.1-8b", 1, "seq_len: 2048, method: lora", "", 34'051'090'696},
      {"llama-3.1-8b", 8, "framework: pytorch, seq_len: 512, reduce_dtype: fp32",
       "strategy: fsdp, recompute: full", 21'839'253'140},
      {"llama-3.1-70b", 64, "framework: pytorch, seq_len: 4096, reduce_dtype: fp32",
       "strategy: fsdp, recompute: full", 34'437'584'724}};
  for (const auto& [model, gpus, training, layout, peak] : traces) {
    const std::string yaml = fmt::format(
        "model: {}\ncluster: {{gpus: {}}}\ntraining: {{global_batch: {}, {}}}\nlayout: {{{}}}\n"
        "stack: {{optimizer_impl: fused}}",
        model, gpus, gpus, training, layout);
    EXPECT_NEAR(test::prediction(yaml).memory.allocated().value() / peak, 1, 0.005) << yaml;
  }
}

}  // namespace
}  // namespace meshplan
