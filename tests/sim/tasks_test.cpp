#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "planner/search/plan.hpp"
#include "sim/cost/completions.hpp"
#include "sim/cost/decoding.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

// These are Llama 3.1 8B's, from its config.json.
constexpr double kParameters = 8'030'261'248;
constexpr double kTable = 128'256.0 * 4096;
constexpr double kCachePerToken = 32 * 2 * 8 * 128 * 2;

std::string yaml(const std::string& training, const std::string& rest = "") {
  return fmt::format("model: llama-3.1-8b\ntraining: {{framework: trl, global_batch: 32, {}}}\n{}", training,
                     rest);
}

Prediction llama(const std::string& training, const std::string& rest = "") {
  return test::prediction(yaml(training, rest));
}

double resting(const std::string& training, const std::string& rest = "") {
  return llama(training, rest).memory.persistent.value();
}

TEST(Tasks, AReferenceIsASecondModelOnlyInFullTraining) {
  for (const auto& [training, layout, bytes] : {std::tuple{"precision: bf16", "ddp", 2.0},
                                                {"precision: bf16-mixed", "ddp", 4.0},
                                                {"base_dtype: bf16", "ddp", 2.0},
                                                {"precision: bf16-mixed", "zero2", 2.0},
                                                {"precision: bf16-mixed", "zero3", 2.0 / 8},
                                                {"precision: bf16-mixed", "fsdp", 4.0 / 8},
                                                {"method: lora", "fsdp", 0.0},
                                                {"method: qlora", "ddp", 0.0}}) {
    const std::string rest = fmt::format("layout: {{strategy: {}}}", layout);
    const Prediction with = llama(fmt::format("task: dpo, {}", training), rest);
    const Prediction without = llama(fmt::format("task: dpo, reference: precomputed, {}", training), rest);
    EXPECT_NEAR((with.memory.persistent - without.memory.persistent).value(), bytes * kParameters, 1)
        << training << layout;
    EXPECT_GT(with.time.parts[TimePart::inference], with.time.parts[TimePart::forward] / 2);
    EXPECT_EQ(without.time.parts[TimePart::inference], Seconds());
  }
}

TEST(Tasks, APairIsTwoSequences) {
  const Prediction pairs = llama("task: dpo, reference: none");
  const Prediction plain = llama("task: sft", "layout: {micro_batch: 2}");
  EXPECT_NEAR(pairs.memory.allocated() / plain.memory.allocated(), 1, 1e-9);
  EXPECT_NEAR(pairs.time.parts[TimePart::forward] / plain.time.parts[TimePart::forward], 2, 1e-9);
}

TEST(Tasks, ARewardModelHasOneScoreForAHead) {
  EXPECT_EQ(llama("task: reward").counts.parameters, kParameters - kTable + 4096);
}

TEST(Tasks, TrlLeavesATeacherWholeUnderFsdpAndZero3ShardsIt) {
  for (const auto& [strategy, bytes] : {std::pair{"fsdp", 2.0}, {"zero3", 2.0 / 8}}) {
    const std::string rest = fmt::format("layout: {{strategy: {}}}", strategy);
    EXPECT_NEAR(resting("teacher: llama-3.1-8b", rest) - resting("task: sft", rest), bytes * kParameters, 1);
  }
}

TEST(Tasks, APlainLossAlsoSavesTheTeachersProbabilities) {
  const auto saved = [](const std::string& more) {
    return llama("fused_loss: false, seq_len: 1000" + more).counts.saved;
  };
  EXPECT_NEAR((saved(", teacher: llama-3.2-1b") - saved("")).value(), 1000 * 128'256 * 4, 1);
}

TEST(Adapters, ASavedHeadTrainsAsA16BitCopy) {
  // Its weight and its two moments rest, and so does its share of DDP's buckets.
  EXPECT_NEAR(resting("lora: {modules_to_save: [head]}") - resting("method: lora"), 4 * 2 * kTable, 1);
}

TEST(Adapters, FrozenWeightsFollowTheirDtype) {
  const double linear = kParameters - 2 * kTable - 65 * 4096;
  const double usual = resting("method: lora", "stack: {adapter_dtype: fp32}");
  EXPECT_NEAR(resting("method: lora, base_dtype: fp32") - usual, 2 * kParameters, 1);
  EXPECT_NEAR(usual - resting("method: lora, base_dtype: int8", "stack: {adapter_dtype: fp32}"), linear, 1);
}

TEST(Adapters, FusedExpertsAreAdaptedAndNotQuantised) {
  const auto qwen = [](const std::string& lora) {
    return test::prediction(
        fmt::format("model: qwen3-30b-a3b\ntraining: {{framework: trl, method: qlora, lora: {{{}}}}}", lora));
  };
  // Each of 48 x 128 experts has gate_up_proj at rank 32, and down_proj at rank 16.
  const double experts = 48 * 128;
  EXPECT_EQ(qwen("").counts.trainable - qwen("experts: false").counts.trainable,
            experts * (32 * (2048 + 2 * 768) + 16 * (768 + 2048)));
  EXPECT_NEAR((qwen("").memory.persistent - qwen("quantize_experts: true").memory.persistent).value(),
              experts * 3 * 2048 * 768 * (2 - 4.127 / 8), 1);
}

TEST(StackKeys, DtypesSetTheBytesOfAParameter) {
  const auto bytes = [](const std::string& framework, const std::string& stack) {
    const std::string job =
        fmt::format("model: llama-3.1-8b\ntraining: {{framework: {}}}\ncluster: {{gpus: 1}}\nstack: {{{}}}",
                    framework, stack);
    return test::prediction(job).memory.persistent.value() / kParameters;
  };
  EXPECT_DOUBLE_EQ(bytes("megatron", ""), 2 + 4 + 4 + 8);
  EXPECT_DOUBLE_EQ(bytes("megatron", "grad_dtype: bf16"), 2 + 2 + 4 + 8);
  EXPECT_DOUBLE_EQ(bytes("megatron", "moment_dtype: bf16"), 2 + 4 + 4 + 4);
  EXPECT_DOUBLE_EQ(bytes("pytorch", ""), 4 + 8);
  EXPECT_DOUBLE_EQ(bytes("pytorch", "autocast: false"), 2 + 4 + 8);
  EXPECT_DOUBLE_EQ(bytes("pytorch", "autocast: false, grad_dtype: fp32"), 2 + 4 + 4 + 8);
}

TEST(StackKeys, ForeachAdamWHoldsAFifthCopyOfTheState) {
  const Prediction foreach =
      llama("precision: bf16, seq_len: 16", "cluster: {gpus: 1}\nstack: {optimizer_impl: foreach}");
  EXPECT_NEAR(foreach.memory.allocated().value(), 5 * 2 * kParameters, 1);
}

// Trainer allocated 57.685 GiB on a virtual A100 for this model on 8 ranks, and 46.467 with sync_each_batch.
TEST(StackKeys, WithoutSyncEachBatchFsdpHoldsWholeGradients) {
  const auto allocated = [](bool syncs) {
    const std::string rest = fmt::format("layout: {{strategy: fsdp}}\nstack: {{sync_each_batch: {}}}", syncs);
    return llama("seq_len: 4096", rest).memory.allocated() / kGiB;
  };
  EXPECT_NEAR(allocated(false) - allocated(true), 57.685 - 46.467, 0.1);
}

TEST(StackKeys, ReentrantFsdp1KeepsEachFrozenLayersInputAndItsGradient) {
  const auto saved = [](const std::string& stack) {
    const std::string rest = "layout: {strategy: fsdp, recompute: full, micro_batch: 4}\nstack: " + stack;
    const Recording step = record_step(test::scenario(yaml("method: lora, seq_len: 2048", rest)));
    return std::ranges::max(step.memory.front().during, {}, [](const MemoryParts& each) {
      return each[MemoryPart::activations].value();
    })[MemoryPart::activations];
  };
  // The gradients add 32 layers of 4 x 2048 x 4096 values of two bytes, which is 2 GiB.
  EXPECT_NEAR((saved("{fsdp_version: 1}") - saved("{fsdp_version: 1, reentrant: false}")) / kGiB, 2, 0.2);
}

TEST(StackKeys, LogitsAndKernelsChangeWhatIsSaved) {
  const auto saved = [](const std::string& stack) {
    return llama("precision: bf16, fused_loss: false, seq_len: 1", "stack: " + stack).counts.saved.value();
  };
  EXPECT_NEAR(saved("{}") - saved("{logits_dtype: bf16}"), 2 * 128'256, 1);
  // A fused gate does not save the activation of its first factor.
  EXPECT_NEAR(saved("{fuses: [rope]}") - saved("{fuses: [rope, gate]}"), 32 * 14'336 * 2, 1);
}

TEST(Rollouts, LengthsAgreeWithSeededDraws) {
  // A Rayleigh distribution is Weibull's of shape 2.
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the draws must repeat.
  std::weibull_distribution<double> lengths(2, 900);
  constexpr int kRollouts = 300;
  constexpr int kEach = 64;
  for (const double cap : {1024.0, 8192.0}) {
    double mean = 0;
    double longest = 0;
    double past_500 = 0;
    for (int rollout = 0; rollout < kRollouts; ++rollout) {
      double most = 0;
      for (int i = 0; i < kEach; ++i) {
        const double length = std::min(cap, lengths(random));
        mean += length / (kRollouts * kEach);
        past_500 += length > 500 ? 1.0 / (kRollouts * kEach) : 0;
        most = std::max(most, length);
      }
      longest += most / kRollouts;
    }
    EXPECT_NEAR(CompletionLengths(mean, cap).longest(kEach) / longest, 1, 0.03);
    EXPECT_NEAR(CompletionLengths(mean, cap).surviving(500), past_500, 0.02);
  }
}

TEST(Rollouts, DecodingReadsTheWeightsAndTheCache) {
  const Scenario scenario = test::scenario(yaml("rollout: {tp: 1}"));
  const Decoder decoder(scenario.workload, *scenario.cluster, network_rate(*scenario.cluster));
  EXPECT_NEAR(decoder.weights().value(), 2 * kParameters, 1);
  EXPECT_NEAR(decoder.cache(1000).value(), 1000 * kCachePerToken, 1);
  // An H100's memory moves 3.35 TB a second at most.
  const Seconds weights(2 * (kParameters - kTable) / 3.35e12);
  const Seconds scheduling = 2 * kMillisecond;
  EXPECT_THAT((decoder.step(1, 1) - scheduling) / weights, testing::AllOf(testing::Gt(1), testing::Lt(2)));
  const Seconds cache(64 * 4000 * kCachePerToken / 3.35e12);
  EXPECT_THAT((decoder.step(64, 4001) - decoder.step(64, 1)) / cache,
              testing::AllOf(testing::Gt(1), testing::Lt(1.3)));
}

TEST(Rollouts, AColocatedEngineHoldsItsShareUnlessItSleeps) {
  const std::string training = "method: lora, rollout: {gpu_memory_utilization: 0.4}";
  const Prediction awake = llama(training);
  const Prediction asleep = llama(training, "stack: {engine_sleeps: true}");
  const Bytes share = 0.4 * awake.scenario.cluster->node.gpu.memory;
  EXPECT_NEAR((awake.memory.allocated() - llama("method: lora").memory.allocated()) / share, 1, 1e-9);
  EXPECT_NEAR((asleep.memory.allocated() - asleep.memory.persistent) / share, 1, 1e-9);
}

TEST(Rollouts, AServerTakesItsGpusFromTheTrainer) {
  const Prediction split = llama("method: lora, rollout: {gpus: 4}");
  EXPECT_EQ(split.scenario.workload.mesh().dp(), 4);
  EXPECT_EQ(split.memory.at_peak[MemoryPart::rollout], Bytes());
  EXPECT_GT(split.time.parts[TimePart::weight_sync],
            llama("method: lora, task: grpo").time.parts[TimePart::weight_sync]);
}

TEST(Rollouts, TheTimelineHasEachPhaseInOrder) {
  const Scenario scenario = test::scenario(yaml("method: lora, task: grpo, reference: model"));
  const Recording step = record_step(scenario);
  std::vector<TimePart> order;
  Seconds end;
  for (const Span& span : step.timeline.stages.front().spans) {
    if (span.lane) continue;
    EXPECT_GE(span.start, end * (1 - 1e-9));
    end = span.end;
    const bool is_phase = is_of_some_tasks(span.part) || activity_of(span.part) == Activity::block_pass;
    if (is_phase && std::ranges::count(order, span.part) == 0) order.push_back(span.part);
  }
  using enum TimePart;
  EXPECT_THAT(order, testing::ElementsAre(weight_sync, generation, inference, forward, backward));
  EXPECT_NEAR(end / predict(scenario).time.step, 1, 1e-3);
}

TEST(Rollouts, PlanIsAsFastAsAnySplitThatIsPinned) {
  const auto step = [](const std::string& rollout) {
    const std::string training = fmt::format("method: lora, seq_len: 8192, rollout: {{{}}}", rollout);
    const Plan result = plan(test::job(yaml(training, "cluster: {gpus: 2}\nlayout: {strategy: ddp}")));
    return result.choices.at(0).forecast.prediction.time.step;
  };
  const Seconds open = step("");
  for (const char* pinned : {"gpus: 1", "gpu_memory_utilization: 0.3", "gpu_memory_utilization: 0.5, tp: 1"})
    EXPECT_LE(open, step(pinned) * 1.02) << pinned;
  EXPECT_LT(open, step("gpu_memory_utilization: 0.14, tp: 2") * 0.8);
}

}  // namespace
}  // namespace meshplan
