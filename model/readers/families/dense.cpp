// Dense decoders built like Llama.
#include "model/readers/families/keys.hpp"

namespace meshplan::families {
namespace {

Transformer llama(const Fields& config) {
  Transformer model = like_llama(config, {});
  read_attention_bias(config, model.attention);
  model.mlp.bias = flag_of(config, "mlp_bias", false);
  return model;
}

Transformer mistral(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 8});
  model.attention.window = window_of(config, 4096);
  return model;
}

Transformer qwen2(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 32});
  model.attention.qkv_bias = true;
  read_qwen_window(config, model, /*starts_full=*/true);
  return model;
}

Transformer qwen3(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 32, .head_dim = 128});
  read_attention_bias(config, model.attention);
  model.attention.qk_norm = QkNorm::each_head;
  read_qwen_window(config, model, /*starts_full=*/true);
  return model;
}

Transformer ministral3(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 8, .head_dim = 128, .epsilon = 1e-5});
  model.attention.window = window_of(config, std::nullopt);
  return model;
}

Transformer smollm3(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 4, .tied = true});
  read_attention_bias(config, model.attention);
  model.mlp.bias = flag_of(config, "mlp_bias", false);
  if (flag_of(config, "use_sliding_window", false)) model.attention.window = window_of(config, std::nullopt);
  const std::span<const Value> rotates = layer_list(config, "no_rope_layers", model);
  const Count period = layers_of(config, "no_rope_layer_interval", 4);
  for (Count i = 0; i < std::ssize(model.layers); ++i) {
    LayerChoice& layer = model.layers[i];
    layer.rotary = rotates.empty() ? (i + 1) % period != 0 : read_count(rotates[i], {0, 1}) == 1;
    layer.windowed = !layer.rotary;
  }
  if (config.has("layer_types")) read_layer_types(config, model, {});
  return model;
}

Transformer phi3(const Fields& config) {
  Transformer model = like_llama(config, {.epsilon = 1e-5});
  model.attention.window = window_of(config, std::nullopt);
  model.attention.joint_qkv = model.mlp.joint = true;
  model.attention.dropout = model.mlp.dropout = drops(config, "resid_pdrop", 0);
  return model;
}

Transformer glm4(const Fields& config) {
  Transformer model = like_llama(config, {.kv_heads = 2, .head_dim = 128});
  model.attention.qkv_bias = flag_of(config, "attention_bias", true);
  model.attention.norms = model.mlp.norms = Norms::both;
  model.mlp.joint = true;
  return model;
}

Transformer olmo2(const Fields& config) {
  Transformer model = like_llama(config, {.epsilon = 1e-5});
  read_attention_bias(config, model.attention);
  model.arch.norm.scales_in_fp32 = true;
  model.attention.qk_norm = QkNorm::all_heads;
  model.attention.norms = model.mlp.norms = Norms::output;
  return model;
}

Transformer olmo3(const Fields& config) {
  Transformer model = olmo2(config);
  model.attention.window = window_of(config, 4096);
  read_layer_types(config, model, {.period = 4});
  return model;
}

Transformer like_gemma(const Fields& config, Defaults defaults) {
  defaults.head_dim = 256;
  defaults.tied = true;
  Transformer model = like_llama(config, defaults);
  read_attention_bias(config, model.attention);
  model.arch.norm.scales_in_fp32 = true;
  return model;
}

Transformer gemma(const Fields& config) { return like_gemma(config, {.kv_heads = 16, .vocab = 256000}); }

Transformer gemma2(const Fields& config) {
  const auto caps = [&](std::string_view key) { return config.has(key) || !is_stated(config, key); };
  Transformer model = like_gemma(config, {.kv_heads = 4, .vocab = 256000});
  model.attention.norms = model.mlp.norms = Norms::both;
  model.attention.window = window_of(config, 4096);
  model.attention.softcap = caps("attn_logit_softcapping");
  model.head.softcap = caps("final_logit_softcapping");
  model.arch.lacks_sdpa = true;
  read_layer_types(config, model, {.period = 2});
  return model;
}

Transformer gemma3(const Fields& config) {
  Transformer model = like_gemma(config, {.kv_heads = 4, .vocab = 262208});
  model.attention.norms = model.mlp.norms = Norms::both;
  model.attention.window = window_of(config, 4096);
  model.attention.qk_norm = QkNorm::each_head;
  model.head.softcap = config.has("final_logit_softcapping");
  read_layer_types(config, model, {.period = layers_of(config, "sliding_window_pattern", 6)});
  return model;
}

}  // namespace

Readers dense_readers() {
  return {
      {"gemma", gemma},   {"gemma2", gemma2},       {"gemma3_text", gemma3},    {"glm4", glm4},
      {"granite", llama}, {"llama", llama},         {"mistral", mistral},       {"olmo2", olmo2},
      {"olmo3", olmo3},   {"phi3", phi3},           {"qwen2", qwen2},           {"qwen2_5_vl_text", qwen2},
      {"qwen3", qwen3},   {"qwen3_vl_text", qwen3}, {"ministral3", ministral3}, {"smollm3", smollm3}};
}

}  // namespace meshplan::families
