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
  model.attention.gated = model.attention.heads_first = true;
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

Transformer qwen3_next(const Fields& config) {
  Transformer model = with_delta_nets(config, "intermediate_size");
  if (model.recurrent) std::get<DeltaNet>(*model.recurrent).joint = true;
  Experts& experts = add_qwen_experts(config, model);
  experts.shared_width = width_of(config, "shared_expert_intermediate_size");
  experts.shared_gate = true;
  return model;
}

// Reads `layer_types`, in which the first two names mean attention and the others the recurrent mixer.
void read_mixers(const Fields& config, Transformer& model) {
  constexpr auto kNames = names("full_attention", "attention", "linear_attention", "mamba", "conv");
  const std::span<const Value> types = layer_list(config, "layer_types", model);
  for (std::size_t i = 0; i < types.size(); ++i)
    model.layers[i].mixer = read_choice(types[i], kNames) < 2 ? Mixer::attention : Mixer::recurrent;
}

Transformer granite_hybrid(const Fields& config) {
  Transformer model = like_llama(config, {.ffn_key = "shared_intermediate_size"});
  read_attention_bias(config, model.attention);
  if (config.maybe_string("position_embedding_type") != "rope") model.attention.rope_theta.reset();
  const Count inner = config.maybe_count("mamba_expand", kFactorRange).value_or(2) * model.arch.hidden;
  const Count heads = config.count("mamba_n_heads", kHeadRange);
  model.recurrent = Mamba{.heads = heads,
                          .head_dim = default_head_dim(inner, config.at("mamba_n_heads")),
                          .groups = read_kv_heads(config.at("mamba_n_groups"), heads),
                          .state = width_of(config, "mamba_d_state"),
                          .kernel = width_of(config, "mamba_d_conv", 4),
                          .chunk = width_of(config, "mamba_chunk_size", 256),
                          .bias = flag_of(config, "mamba_proj_bias", false),
                          .conv_bias = flag_of(config, "mamba_conv_bias", true)};
  for (LayerChoice& layer : model.layers) layer.mixer = Mixer::recurrent;
  read_mixers(config, model);
  model.mlp.joint = true;
  if (config.count("num_local_experts", or_zero(kExpertRange)) == 0) return model;
  Experts& experts = add_experts(config, model, width_of(config, "intermediate_size"));
  experts.expert.joint = true;
  experts.shared_width = model.mlp.width;
  return model;
}

Transformer with_gated_convs(const Fields& config, std::string_view ffn_key) {
  Transformer model = like_llama(config, {.kv_heads = 8, .tied = true, .ffn_key = ffn_key});
  model.embedding.tied = flag_of(config, "tie_embedding", model.embedding.tied);
  model.attention.qk_norm = QkNorm::each_head;
  model.recurrent =
      GatedConv{.kernel = width_of(config, "conv_L_cache", 3), .bias = flag_of(config, "conv_bias", false)};
  if (const Value* listed = config.find("full_attn_idxs")) {
    for (LayerChoice& layer : model.layers) layer.mixer = Mixer::recurrent;
    for (const Value& layer : read_list(*listed)) {
      const Count index = read_count(layer, or_zero(kLayerRange));
      if (index < std::ssize(model.layers)) model.layers[index].mixer = Mixer::attention;
    }
  }
  read_mixers(config, model);
  return model;
}

Transformer lfm2(const Fields& config) {
  Transformer model =
      with_gated_convs(config, config.has("block_ff_dim") ? "block_ff_dim" : "intermediate_size");
  if (!flag_of(config, "block_auto_adjust_ff_dim", true)) return model;
  // As in the first Llama, a gated network is narrowed to the size of one with two matrices.
  Count& width = model.mlp.width;
  width = std::max<Count>(1, 2 * width / 3);
  constexpr std::string_view kFactor = "block_ffn_dim_multiplier";
  if (is_stated(config, kFactor) && !config.has(kFactor)) return model;
  const Count multiple = width_of(config, "block_multiple_of", 256);
  const double factor = config.maybe_number(kFactor, {0.01, kFactorRange.most}).value_or(1);
  width = multiple * ceil_div(std::max<Count>(1, static_cast<Count>(factor * real(width))), multiple);
  return model;
}

Transformer lfm2_moe(const Fields& config) {
  Transformer model = with_gated_convs(config, "intermediate_size");
  add_experts(config, model, width_of(config, "moe_intermediate_size"));
  model.keep_dense(config.maybe_count("num_dense_layers", or_zero(kLayerRange)).value_or(2));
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
  return {{"granitemoehybrid", granite_hybrid},
          {"lfm2", lfm2},
          {"lfm2_moe", lfm2_moe},
          {"nemotron_h", nemotron_h},
          {"qwen3_next", qwen3_next},
          {"qwen3_5_text", qwen3_5},
          {"qwen3_5_moe_text", qwen3_5_moe}};
}

}  // namespace meshplan::families
