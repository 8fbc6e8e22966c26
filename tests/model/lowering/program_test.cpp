#include <fmt/core.h>
#include <gmock/gmock.h>

#include "model/lowering/lower.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

using testing::ElementsAre;

StepProgram program_of(const std::string& yaml) {
  const Workload workload = test::scenario(yaml).workload;
  return lower(workload, work_of(workload), workload.micro_batches());
}

std::vector<int> chunk_sizes(int layers, int pp) {
  std::vector<int> sizes;
  const std::string yaml = fmt::format(
      "model: {{layers: {}, hidden: 64, heads: 4, ffn: 64, vocab: 64}}\n"
      "cluster: {{gpus: {}}}\nlayout: {{pp: {}}}",
      layers, pp, pp);
  for (const Chunk chunk : program_of(yaml).chunks) sizes.push_back(chunk.end - chunk.first);
  return sizes;
}

TEST(Stages, TheEndsTakeSlotsOnlyWhereLayersDoNotDivide) {
  EXPECT_THAT(chunk_sizes(8, 4), ElementsAre(3, 2, 2, 3));
  EXPECT_THAT(chunk_sizes(6, 4), ElementsAre(2, 2, 2, 2));
  EXPECT_THAT(chunk_sizes(7, 4), ElementsAre(2, 2, 3, 2));
}

TEST(Mesh, RanksRunFastestOverTensorThenContext) {
  const Mesh mesh({.strategy = Strategy::hsdp, .shard_group = 4, .tp = 2, .pp = 2, .cp = 2, .ep = 4}, 32);
  // Rank 23 = tp 1 + 2 x (cp 1 + 2 x (dp 1 + 4 x pp 1)).
  EXPECT_EQ(mesh.dp(), 4);
  EXPECT_EQ(mesh.group(Axis::context).first(23), 21);
  EXPECT_EQ(mesh.batch().index_of(23), 1);
  EXPECT_EQ(mesh.pipeline().index_of(23), 1);
  EXPECT_EQ(mesh.group(Axis::data).index_of(23), 3);
  EXPECT_EQ(mesh.size(Axis::replica), 2);
  EXPECT_EQ(mesh.size(Axis::expert_data), 4);
}

// Rajbhandari et al., ZeRO, section 7: in units of the 16-bit model, DDP sends 2 and ZeRO-3 sends 3.
// Unlike the paper's, DeepSpeed's ZeRO-1 and ZeRO-2 all-reduce each bucket before they gather the weights, as
// its dry runs show.
TEST(Lowering, SendsZerosVolumes) {
  for (const auto& [strategy, expected] : {std::pair{"ddp", 2}, {"zero1", 3}, {"zero2", 3}, {"zero3", 3}}) {
    const StageProgram stage =
        program_of(fmt::format("model: llama-3.1-70b\ntraining: {{precision: bf16, global_batch: 8}}\n"
                               "layout: {{strategy: {}}}",
                               strategy))
            .stages.at(0);
    Bytes sent;
    for (const Action& action : stage.actions) {
      if (!std::holds_alternative<Start>(action)) continue;
      for (const CommOp& comm : stage.transfers.at(std::get<Start>(action).transfer).comms) {
        sent += comm.bytes * (comm.collective == Collective::all_reduce ? 2 : 1);
      }
    }
    // The head stays gathered between its two passes, which saves 1.5% of one gather.
    EXPECT_NEAR(sent / Bytes(2 * 70'553'706'496.0), expected, 0.02) << strategy;
  }
}

TEST(Lowering, FsdpPrefetchesAndReshards) {
  std::string text =
      describe(program_of("model: {layers: 2, hidden: 64, heads: 4, ffn: 64, vocab: 64}\n"
                          "training: {framework: pytorch, global_batch: 8}\nlayout: {strategy: fsdp}"));
  for (std::size_t at = 0; (at = text.find("  overhead\n")) != std::string::npos;) text.erase(at, 11);
  EXPECT_THAT(text, testing::HasSubstr("  wait gather 1\n"
                                       "  allocate gathered-weights 0\n"
                                       "  start gather 0\n"
                                       "  forward block 1, micro-batch 0\n"
                                       "  free gathered-weights 1\n"));
}

Bytes saved_by_a_layer(const std::string& yaml) {
  return work_of(test::scenario(yaml).workload).block(1).footprint.kept.total();
}

// Korthikanti et al. 2022, table 2, in units of s x b x h bytes, with a = 32 heads, s = 2048, h = 4096 and t
// = 8.
TEST(Activations, MatchMegatronsFormulas) {
  const auto saved = [](const std::string& layout) {
    return saved_by_a_layer(
               "model: {layers: 2, hidden: 4096, heads: 32, ffn: 16384, vocab: 1024, mlp: gelu, "
               "norm: layernorm, positions: learned, dropout: true}\n"
               "training: {framework: megatron-legacy, attention: eager}\nlayout: {" +
               layout + "}") /
           Bytes(2048.0 * 4096);
  };
  const double scores = 5.0 * 32 * 2048 / 4096;
  EXPECT_DOUBLE_EQ(saved("tp: 1"), 34 + scores);
  EXPECT_DOUBLE_EQ(saved("tp: 8"), 10 + 24.0 / 8 + scores / 8);
  EXPECT_DOUBLE_EQ(saved("tp: 8, sequence_parallel: true"), (34 + scores) / 8);
  EXPECT_DOUBLE_EQ(saved("tp: 8, sequence_parallel: true, recompute: attention"), 34.0 / 8);
  EXPECT_DOUBLE_EQ(saved("tp: 8, recompute: full"), 2);
}

TEST(Activations, SelectiveKeepsAttentionAndEveryOtherProduct) {
  // The input, q, v, attention's output with its fp32 log-sums, gate and down.
  const double a_token = 2 * (4096 + 4096 + 1024 + 4096 + 14336 + 4096) + 4 * 32;
  EXPECT_DOUBLE_EQ(
      saved_by_a_layer("model: llama-3.1-8b\ntraining: {precision: bf16}\nlayout: {recompute: selective}")
          .value(),
      2048 * a_token);
}

}  // namespace
}  // namespace meshplan
