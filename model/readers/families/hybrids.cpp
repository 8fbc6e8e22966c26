// Decoders in which most layers are recurrent.
#include <algorithm>

#include "model/readers/families/keys.hpp"

namespace meshplan::families {
namespace {

Transformer with_delta_nets(const Fields& config, std::string_view ffn_key) {
  Transformer model = like_llama(config, {.kv_heads = 4, .head_dim = 256, .ffn_key = ffn_key});
  read_attention_bias(config, model.attention);
  model.arch.norm.scales_in_fp32 = true;
  model.attention.qk_norm = QkNorm::each_head;
  model.attention.gated = true;
  const Count value_heads = config.count("linear_num_value_heads", kHeadRange);
  model.recurrent = DeltaNet{.key_heads = read_kv_heads(config.at("linear_num_key_heads"), value_heads),
                             .value_heads = value_heads,
                             .key_dim = width_of(config, "linear_key_head_dim"),
                             .value_dim = width_of(config, "linear_value_head_dim"),
                             .kernel = width_of(config, "linear_conv_kernel_dim", 4)};
  read_layer_types(config, model, {.period = layers_of(config, "full_attention_interval", 4)});
  return model;
}

Transformer qwen3_5(const Fields& config) { return with_delta_nets(config, "intermediate_size"); }

Transformer qwen3_5_moe(const Fields& config) {
  Transformer model = with_delta_nets(config, "moe_intermediate_size");
  Experts& experts = add_experts(config, model, model.mlp.width);
  experts.shared_width = width_of(config, "shared_expert_intermediate_size");
  experts.shared_gate = true;
  return model;
}

// Each layer is one mixer or one feed-forward network.
std::vector<LayerChoice> read_pattern(const Fields& config) {
  constexpr LayerChoice kMamba{Mixer::recurrent, FeedForward::none};
  constexpr LayerChoice kAttention{Mixer::attention, FeedForward::none};
  constexpr LayerChoice kMoe{Mixer::none, FeedForward::experts_if_any};
  constexpr LayerChoice kMlp{Mixer::none, FeedForward::dense};
  constexpr std::array kLayers{kMamba, kAttention, kMoe, kMlp, kMamba, kAttention};
  constexpr auto kSpellings = names("mamba", "attention", "moe", "mlp", "linear_attention", "full_attention");
  constexpr std::string_view kLetters = "M*E-";
  const Value& pattern = any_of(config, {"layers_block_type", "layer_types", "hybrid_override_pattern"});
  std::vector<LayerChoice> layers;
  layers.reserve(pattern.items.size() + pattern.text.size());
  for (const Value& name : pattern.items) layers.push_back(kLayers[read_choice(name, kSpellings)]);
  for (const char letter : pattern.text) {
    if (kLetters.find(letter) == std::string_view::npos)
      pattern.refuse(msg::model_unknown_layer, msg::model_use_layer_letters);
    layers.push_back(kLayers[kLetters.find(letter)]);
  }
  if (layers.empty() || real(std::ssize(layers)) > kLayerRange.most)
    pattern.refuse(msg::model_bad_layer_count(kLayerRange.least, kLayerRange.most), msg::model_check_config);
  return layers;
}

Transformer nemotron_h(const Fields& config) {
  const auto aliased = [&](std::string_view old_key, std::string_view key) {
    return config.has(old_key) ? old_key : key;
  };
  const Count hidden = width_of(config, "hidden_size");
  const Count heads = config.count("mamba_num_heads", kHeadRange);
  Transformer model{
      .arch = {.hidden = hidden,
               .norm = {.scales_in_fp32 = true},
               .max_positions = config.maybe_count("max_position_embeddings", kSequenceRange)},
      .embedding = {.vocab = config.count("vocab_size", kVocabRange),
                    .tied = flag_of(config, "tie_word_embeddings", false)},
      .attention = grouped_attention(
          config, hidden, {.kv_heads = 8, .head_dim = width_of(config, "attention_head_dim", 128)}),
      .recurrent = Mamba{.heads = heads,
                         .head_dim = width_of(config, "mamba_head_dim"),
                         .groups = read_kv_heads(any_of(config, {"n_groups", "mamba_n_groups"}), heads),
                         .state = width_of(config, "ssm_state_size"),
                         .kernel = width_of(config, aliased("mamba_d_conv", "conv_kernel"), 4),
                         .chunk = width_of(config, aliased("mamba_chunk_size", "chunk_size"), 128),
                         .bias = flag_of(config, "use_bias", false),
                         .conv_bias = flag_of(config, aliased("mamba_conv_bias", "use_conv_bias"), true)},
      .mlp = {.kind = MlpKind::gelu,
              .width = width_of(config, "intermediate_size"),
              .bias = flag_of(config, "mlp_bias", false)},
      .layers = read_pattern(config)};
  model.attention.rope_theta.reset();
  if (std::ranges::count(model.layers, FeedForward::experts_if_any, &LayerChoice::feed_forward) == 0)
    return model;

  require_flag(config, "mlp_bias", false);
  Experts& experts = add_experts(config, model, width_of(config, "moe_intermediate_size"));
  experts.expert.kind = MlpKind::gelu;
  experts.shared_width = width_of(config, "moe_shared_expert_intermediate_size");
  experts.latent = config.maybe_count("moe_latent_size", kWidthRange);
  return model;
}

}  // namespace

Readers hybrid_readers() {
  return {{"nemotron_h", nemotron_h}, {"qwen3_5_text", qwen3_5}, {"qwen3_5_moe_text", qwen3_5_moe}};
}

}  // namespace meshplan::families
