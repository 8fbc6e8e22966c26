// Expected figures are PyTorch's: transformers 5.17 and PEFT 0.18 on the meta device, and FlopCounterMode.
#include "model/ops/counts.hpp"

#include <gmock/gmock.h>

#include "model/readers/config.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

using testing::HasSubstr;

ModelCounts counts(const std::string& model, const std::string& training) {
  return count_model(test::scenario("model: " + model + "\ntraining: {" + training + "}").workload);
}

TEST(Counts, ParametersAndAdaptersEqualPyTorchs) {
  const std::vector<std::tuple<std::string, Count, Count>> expected{
      {"gpt2", 124'439'808, 2'359'296},
      {"llama-3.1-405b", 405'853'388'800, 623'443'968},
      {"llama-3.2-1b", 1'235'814'400, 11'272'192},
      {"mistral-nemo-12b", 12'247'782'400, 57'016'320},
      {"mixtral-8x7b", 46'702'792'704, 13'631'488},
      {"qwen2.5-3b", 3'085'938'688, 29'933'568},
      {"qwen3-0.6b", 596'049'920, 10'092'544},
      {"qwen3-30b-a3b", 30'532'122'624, 13'369'344}};
  for (const auto& [name, parameters, adapters] : expected) {
    EXPECT_EQ(counts(name, "method: full").trainable, parameters) << name;
    EXPECT_EQ(counts(name, "method: lora").parameters, parameters) << name;
    EXPECT_EQ(counts(name, "method: lora").trainable, adapters) << name;
  }
}

TEST(Counts, AdaptersFollowTheirTargets) {
  // 32 layers x rank 8 x (q: 4096 + 4096, v: 4096 + 1024).
  EXPECT_EQ(counts("llama-3.1-8b", "lora: {rank: 8, targets: [q, v]}").trainable, 32 * 8 * (8192 + 5120));
}

TEST(Counts, FlopsEqualPyTorchs) {
  EXPECT_NEAR(counts("gpt2", "seq_len: 1024, attention: eager").flops.value() / 874'944'921'600, 1, 1e-6);
  EXPECT_NEAR(counts("llama-3.1-8b", "seq_len: 2048, attention: eager").flops.value() / 98'814'312'841'216, 1,
              1e-6);
}

TEST(Counts, FlashAttentionCountsWhatTheMaskLeaves) {
  // Of the 6,597,070,028,800 FLOPs of the whole square, a causal mask leaves 2049 / 4096.
  const double expected = 92'217'242'812'416 + 6'597'070'028'800 * 2049.0 / 4096;
  EXPECT_NEAR(counts("llama-3.1-8b", "seq_len: 2048").flops.value() / expected, 1, 1e-6);
}

TEST(Counts, ExpertsCostOnlyWhereTheyAreVisited) {
  const std::string shape = "{layers: 2, hidden: 64, heads: 4, ffn: 256, vocab: 100";
  const ModelCounts dense = counts(shape + "}", "seq_len: 32");
  const ModelCounts sparse =
      counts(shape + ", experts: 8, experts_per_token: 2, expert_ffn: 128}", "seq_len: 32");
  // Two experts of half the width cost what the MLP did. Only the routers are extra: 6 x tokens x weights.
  EXPECT_DOUBLE_EQ((sparse.flops - dense.flops).value(), 6 * 32 * (2 * 64 * 8));
  EXPECT_EQ(sparse.parameters - dense.parameters, 2 * (3 * 64 * (8 * 128 - 256) + 64 * 8));
}

Architecture config(const std::string& keys) {
  const std::string sizes =
      "hidden_size: 64, num_hidden_layers: 4, num_attention_heads: 4, num_key_value_heads: 2, "
      "intermediate_size: 128, vocab_size: 100";
  return read_config(parse_yaml("{" + sizes + ", " + keys + "}", "config.json"));
}

const Block& layer(const Architecture& model, int index) {
  return model.kinds.at(model.blocks.at(index + 1));
}

TEST(Config, AbsentKeysMeanWhatTransformersMeans) {
  EXPECT_EQ(config("model_type: qwen3").find<Attention>()->head_dim, 128);
  EXPECT_EQ(config("model_type: llama").find<Attention>()->head_dim, 16);
  EXPECT_EQ(config("model_type: mistral").find<Attention>()->window, 4096);
  EXPECT_EQ(config("model_type: mistral, sliding_window: null").find<Attention>()->window, std::nullopt);
  EXPECT_EQ(config("model_type: qwen2, sliding_window: 512").find<Attention>()->window, std::nullopt);
}

TEST(Config, LayersMayDiffer) {
  const Architecture windows =
      config("model_type: qwen2, sliding_window: 512, use_sliding_window: true, max_window_layers: 3");
  EXPECT_EQ(std::get<Attention>(layer(windows, 2).parts[0]).window, std::nullopt);
  EXPECT_EQ(std::get<Attention>(layer(windows, 3).parts[0]).window, 512);
  const Architecture sparse = config(
      "model_type: qwen3_moe, num_experts: 4, num_experts_per_tok: 2, "
      "moe_intermediate_size: 32, decoder_sparse_step: 2, mlp_only_layers: [3]");
  for (int i = 0; i < 4; ++i)
    EXPECT_EQ(std::holds_alternative<Experts>(layer(sparse, i).parts[1]), i == 1) << i;
}

TEST(Config, AnUnknownFamilyIsRefused) {
  EXPECT_THAT(test::refusal([] { config("model_type: rwkv"); }),
              HasSubstr("config.json:1: model_type: 'rwkv' is not a model type that meshplan reads"));
}

}  // namespace
}  // namespace meshplan
