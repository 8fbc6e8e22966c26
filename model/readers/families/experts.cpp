// Decoders with routed experts.
#include "model/readers/families/keys.hpp"

namespace meshplan::families {
namespace {

Transformer mixtral(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 8, .epsilon = 1e-5, .rope_theta = 1e6});
  model.attention.window = window_of(config, std::nullopt);
  add_experts(config, model, model.mlp.width);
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

Transformer qwen2_moe(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 16});
  model.attention.qkv_bias = flag_of(config, "qkv_bias", true);
  if (flag_of(config, "use_sliding_window", false)) {
    model.attention.window = window_of(config, 4096);
    read_layer_types(config, model, {.period = 2});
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
  read_qwen_window(config, model, /*starts_full=*/false);
  add_qwen_experts(config, model);
  return model;
}

Transformer with_deepseek_experts(const Fields& config, Transformer model, DeepSeekDefaults usual) {
  Experts& experts = add_experts(config, model, width_of(config, "moe_intermediate_size"));
  const Count shared =
      config.maybe_count("n_shared_experts", or_zero(kExpertRange)).value_or(usual.shared_experts);
  experts.shared_width = shared * experts.expert.width;
  experts.fp32_router = experts.fp32_weights = true;
  const std::span<const Value> types = layer_list(config, "mlp_layer_types", model);
  if (types.empty())
    model.keep_dense(
        config.maybe_count("first_k_dense_replace", or_zero(kLayerRange)).value_or(usual.dense_layers));
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (read_choice(types[i], names("dense", "sparse")) == 0)
      model.layers[i].feed_forward = FeedForward::dense;
  }
  return model;
}

Transformer with_latent_attention(const Fields& config) {
  const Latent latent{nullable_count(config, "q_lora_rank", kWidthRange, 1536),
                      width_of(config, "kv_lora_rank"), width_of(config, "qk_rope_head_dim"),
                      width_of(config, "v_head_dim")};
  Transformer model = like_llama(config, {.head_dim = latent.rope_dim});
  Attention& attention = model.attention;
  read_attention_bias(config, attention);
  attention.kv_heads = attention.heads;
  attention.head_dim = width_of(config, "qk_nope_head_dim") + latent.rope_dim;
  attention.latent = latent;
  // Values of another width need the memory-efficient kernel, whose output is always token by token.
  attention.heads_first = latent.value_dim == attention.head_dim;
  return model;
}

Transformer deepseek_v2(const Fields& config) {
  require_flag(config, "mlp_bias", false);
  return like_deepseek(config, {.shared_experts = 2});
}

Transformer deepseek_v3(const Fields& config) { return like_deepseek(config, {.dense_layers = 3}); }

Transformer glm4_moe_lite(const Fields& config) {
  Transformer model = like_deepseek(config, {});
  if (config.has("mlp_layer_types")) return model;
  // Its class ignores first_k_dense_replace.
  model.layers.assign(model.layers.size(), {});
  model.keep_dense(1);
  return model;
}

Transformer mistral4(const Fields& config) {
  Transformer model = like_deepseek(config, {});
  if (model.experts) model.experts->fp32_router = model.experts->fp32_weights = false;
  return model;
}

Transformer minimax_m2(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 8, .head_dim = 128});
  model.attention.qk_norm = QkNorm::all_heads;
  model.attention.heads_first = true;
  add_experts(config, model, model.mlp.width).fp32_weights = true;
  return model;
}

Transformer glm4_moe(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 8, .epsilon = 1e-5});
  model.attention.qkv_bias = flag_of(config, "attention_bias", false);
  if (flag_of(config, "use_qk_norm", false)) model.attention.qk_norm = QkNorm::each_head;
  return with_deepseek_experts(config, std::move(model), {.shared_experts = 1, .dense_layers = 1});
}

Transformer gpt_oss(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 8, .head_dim = 64, .epsilon = 1e-5});
  read_attention_bias(config, model.attention, true);
  model.arch.norm.scales_in_fp32 = true;
  model.arch.lacks_sdpa = true;
  model.attention.window = window_of(config, 128);
  model.attention.sinks = true;
  model.attention.fp32_softmax = false;
  read_layer_types(config, model, {.period = 2});
  Experts& experts = add_experts(config, model, model.mlp.width);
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
  attention.window = nullable_count(config, "attention_chunk_size", kSequenceRange, 8192);
  if (flag_of(config, "use_qk_norm", true)) attention.qk_norm = QkNorm::unscaled;
  read_layer_types(config, model, {.period = layers_of(config, "no_rope_layer_interval", 4)});
  for (LayerChoice& layer : model.layers) layer.rotary = layer.windowed || !attention.window;

  Experts& experts = add_experts(config, model, width_of(config, "intermediate_size"));
  experts.shared_width = experts.expert.width;
  experts.router_adapted = experts.plain_runs_all = true;
  if (const Value* sparse = config.find("moe_layers")) {
    for (LayerChoice& layer : model.layers) layer.feed_forward = FeedForward::dense;
    set_layers(*sparse, model, FeedForward::experts_if_any);
  } else {
    thin_out(model, layers_of(config, "interleave_moe_layer_step", 1));
  }
  return model;
}

}  // namespace

Experts& add_qwen_experts(const Fields& config, Transformer& model) {
  Experts& experts = add_experts(config, model, width_of(config, "moe_intermediate_size"));
  experts.normalised_weights = flag_of(config, "norm_topk_prob", false);
  thin_out(model, layers_of(config, "decoder_sparse_step", 1));
  if (const Value* dense = config.find("mlp_only_layers")) set_layers(*dense, model, FeedForward::dense);
  return experts;
}

Transformer like_deepseek(const Fields& config, DeepSeekDefaults usual) {
  return with_deepseek_experts(config, with_latent_attention(config), usual);
}

Readers expert_readers() {
  return {{"deepseek_v2", deepseek_v2},
          {"deepseek_v3", deepseek_v3},
          {"glm4_moe", glm4_moe},
          {"gpt_oss", gpt_oss},
          {"llama4_text", llama4},
          {"mixtral", mixtral},
          {"qwen2_moe", qwen2_moe},
          {"qwen3_moe", qwen3_moe},
          {"qwen3_vl_moe_text", qwen3_moe},
          {"glm4_moe_lite", glm4_moe_lite},
          {"kimi_k2", deepseek_v3},
          {"minimax_m2", minimax_m2},
          {"mistral4", mistral4}};
}

}  // namespace meshplan::families
