// Decoders with routed experts.
#include <algorithm>

#include "model/readers/families/keys.hpp"

namespace meshplan::families {
namespace {

Transformer mixtral(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 8, .epsilon = 1e-5, .rope_theta = 1e6});
  model.attention.window = window_of(config, std::nullopt);
  model.experts = routed_experts(config, model.mlp.width);
  return model;
}

void set_layers(const Value& listed, Transformer& model, FeedForward kind) {
  for (const Value& layer : read_list(listed)) {
    model.layers[read_count(layer, {0, real(std::ssize(model.layers) - 1)})].feed_forward = kind;
  }
}

// Only every `step`-th layer has experts.
void thin_out(Transformer& model, Count step) {
  for (Count i = 0; i < std::ssize(model.layers); ++i) {
    if ((i + 1) % step != 0) model.layers[i].feed_forward = FeedForward::dense;
  }
}

Experts& add_qwen_experts(const Fields& config, Transformer& model) {
  Experts& experts = model.experts.emplace(routed_experts(config, width_of(config, "moe_intermediate_size")));
  experts.normalised_weights = flag_of(config, "norm_topk_prob", false);
  thin_out(model, config.maybe_count("decoder_sparse_step", kLayerRange).value_or(1));
  if (const Value* dense = config.find("mlp_only_layers")) set_layers(*dense, model, FeedForward::dense);
  return experts;
}

Transformer qwen2_moe(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 16});
  model.attention.qkv_bias = flag_of(config, "qkv_bias", true);
  if (flag_of(config, "use_sliding_window", false)) {
    model.attention.window = window_of(config, 4096);
    read_layer_types(config, model, 2, 1);
  }
  Experts& experts = add_qwen_experts(config, model);
  experts.shared_width = width_of(config, "shared_expert_intermediate_size");
  experts.shared_gate = true;
  return model;
}

Transformer qwen3_moe(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 4});
  read_attention_bias(config, model.attention);
  model.attention.qk_norm = QkNorm::each_head;
  read_qwen_window(config, model, 0);
  add_qwen_experts(config, model);
  return model;
}

void add_deepseek_experts(const Fields& config, Transformer& model, Count usual_shared, Count usual_dense) {
  Experts experts = routed_experts(config, width_of(config, "moe_intermediate_size"));
  experts.shared_width = experts.expert.width *
                         config.maybe_count("n_shared_experts", or_zero(kExpertRange)).value_or(usual_shared);
  model.experts = experts;
  const Count dense = config.maybe_count("first_k_dense_replace", or_zero(kLayerRange)).value_or(usual_dense);
  std::fill_n(model.layers.begin(), std::min(dense, std::ssize(model.layers)),
              LayerChoice{.feed_forward = FeedForward::dense});
}

Transformer with_latent_attention(const Fields& config) {
  const Latent latent{
      is_stated(config, "q_lora_rank") ? config.maybe_count("q_lora_rank", kWidthRange) : 1536,
      width_of(config, "kv_lora_rank"), width_of(config, "qk_rope_head_dim"), width_of(config, "v_head_dim")};
  Transformer model = like_llama(config, {.head_dim = latent.rope_dim});
  Attention& attention = model.attention;
  read_attention_bias(config, attention);
  attention.kv_heads = attention.heads;
  attention.head_dim = width_of(config, "qk_nope_head_dim") + latent.rope_dim;
  attention.latent = latent;
  return model;
}

Transformer deepseek_v2(const Fields& config) {
  require_flag(config, "mlp_bias", false);
  Transformer model = with_latent_attention(config);
  add_deepseek_experts(config, model, 2, 0);
  return model;
}

Transformer deepseek_v3(const Fields& config) {
  Transformer model = with_latent_attention(config);
  add_deepseek_experts(config, model, 1, 3);
  return model;
}

Transformer glm4_moe(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 8, .epsilon = 1e-5});
  model.attention.qkv_bias = flag_of(config, "attention_bias", false);
  if (flag_of(config, "use_qk_norm", false)) model.attention.qk_norm = QkNorm::each_head;
  add_deepseek_experts(config, model, 1, 1);
  return model;
}

Transformer gpt_oss(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 8, .head_dim = 64, .epsilon = 1e-5});
  read_attention_bias(config, model.attention, true);
  model.whole.norm.scales_in_fp32 = true;
  model.whole.lacks_sdpa = true;
  model.attention.window = window_of(config, 128);
  model.attention.sinks = true;
  model.attention.fp32_softmax = false;
  read_layer_types(config, model, 2, 1);
  Experts& experts = model.experts.emplace(routed_experts(config, model.mlp.width));
  experts.expert.bias = experts.router_bias = true;
  experts.expert.activation = Activation::formula;
  return model;
}

Transformer llama4(const Fields& config) {
  Transformer model = like_llama(
      config, {.kv_heads = 8, .head_dim = 128, .epsilon = 1e-5, .ffn_key = "intermediate_size_mlp"});
  Attention& attention = model.attention;
  read_attention_bias(config, attention);
  attention.chunked = true;
  attention.fp32_softmax = false;
  attention.window = is_stated(config, "attention_chunk_size")
                         ? config.maybe_count("attention_chunk_size", kSequenceRange)
                         : 8192;
  if (flag_of(config, "use_qk_norm", true)) attention.qk_norm = QkNorm::unscaled;
  const Count period = config.maybe_count("no_rope_layer_interval", kLayerRange).value_or(4);
  read_layer_types(config, model, period, period - 1);
  for (LayerChoice& layer : model.layers) layer.rotary = layer.windowed || !attention.window;

  Experts& experts = model.experts.emplace(routed_experts(config, width_of(config, "intermediate_size")));
  experts.shared_width = experts.expert.width;
  experts.router_adapted = experts.plain_runs_all = true;
  if (const Value* sparse = config.find("moe_layers")) {
    for (LayerChoice& layer : model.layers) layer.feed_forward = FeedForward::dense;
    set_layers(*sparse, model, FeedForward::experts_if_any);
  } else {
    thin_out(model, config.maybe_count("interleave_moe_layer_step", kLayerRange).value_or(1));
  }
  return model;
}

}  // namespace

Readers expert_readers() {
  static constexpr auto kReaders = std::to_array<Reader>({{"deepseek_v2", deepseek_v2},
                                                          {"deepseek_v3", deepseek_v3},
                                                          {"glm4_moe", glm4_moe},
                                                          {"gpt_oss", gpt_oss},
                                                          {"llama4_text", llama4},
                                                          {"mixtral", mixtral},
                                                          {"qwen2_moe", qwen2_moe},
                                                          {"qwen3_moe", qwen3_moe}});
  return kReaders;
}

}  // namespace meshplan::families
