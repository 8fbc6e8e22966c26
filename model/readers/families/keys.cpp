#include "model/readers/families/keys.hpp"

#include <algorithm>

namespace meshplan::families {

bool is_stated(const Fields& config, std::string_view key) {
  return std::ranges::find(config.map().items, key, &Value::key) != config.map().items.end();
}

const Value& any_of(const Fields& config, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const Value* value = config.find(key)) return *value;
  }
  return config.at(*keys.begin());
}

Count width_of(const Fields& config, std::string_view key, std::optional<Count> fallback) {
  return fallback && !config.has(key) ? *fallback : config.count(key, kWidthRange);
}

Count layers_of(const Fields& config, std::string_view key, Count fallback) {
  return config.maybe_count(key, kLayerRange).value_or(fallback);
}

bool flag_of(const Fields& config, std::string_view key, bool fallback) {
  return config.maybe_flag(key).value_or(fallback);
}

bool drops(const Fields& config, std::string_view key, double usual_rate) {
  return config.maybe_number(key, kProbability).value_or(usual_rate) > 0;
}

void require_flag(const Fields& config, std::string_view key, bool supported) {
  if (flag_of(config, key, supported) == supported) return;
  config.at(key).refuse(msg::model_key_unsupported, msg::model_describe_nearest);
}

std::optional<Count> nullable_count(const Fields& config, std::string_view key, Range range,
                                    std::optional<Count> usual) {
  return is_stated(config, key) ? config.maybe_count(key, range) : usual;
}

std::optional<Count> window_of(const Fields& config, std::optional<Count> usual) {
  return nullable_count(config, "sliding_window", kSequenceRange, usual);
}

Count labels_of(const Fields& config) {
  const Value* names = config.find("id2label");
  if (names != nullptr && !names->items.empty()) return std::ssize(names->items);
  return config.maybe_count("num_labels", kVocabRange).value_or(kDefaultLabels);
}

Activation activation_named(const std::string& name) {
  if (name == "relu") return Activation::relu;
  return name == "gelu_new" || name == "gelu_fast" ? Activation::formula : Activation::kernel;
}

Activation activation_of(const Fields& config, std::string_view key, const char* usual) {
  return activation_named(config.maybe_string(key).value_or(usual));
}

Norm layer_norm(const Fields& config, std::string_view epsilon_key, bool bias) {
  return {NormKind::layernorm, bias, config.maybe_number(epsilon_key, kProbability).value_or(Norm().epsilon)};
}

Attention grouped_attention(const Fields& config, Count hidden, const Defaults& defaults) {
  const Value& heads = config.at("num_attention_heads");
  Attention attention{.heads = read_count(heads, kHeadRange)};
  attention.kv_heads = attention.heads;
  if (const Value* kv_heads = config.find("num_key_value_heads")) {
    attention.kv_heads = read_kv_heads(*kv_heads, attention.heads);
  } else if (defaults.kv_heads && !is_stated(config, "num_key_value_heads")) {
    Value implied = scalar(std::to_string(*defaults.kv_heads), heads.origin);
    implied.path = "num_key_value_heads (by default)";
    attention.kv_heads = read_kv_heads(implied, attention.heads);
  }
  const std::optional<Count> head_dim =
      config.has("head_dim") ? config.count("head_dim", kWidthRange) : defaults.head_dim;
  attention.head_dim = head_dim ? *head_dim : default_head_dim(hidden, heads);
  const Fields rope = config.has("rope_parameters") ? Fields(config.at("rope_parameters")) : config;
  attention.rope_theta = rope.maybe_number("rope_theta", kPositive).value_or(defaults.rope_theta);
  attention.score_dropout = drops(config, "attention_dropout", 0);
  return attention;
}

Transformer like_llama(const Fields& config, const Defaults& defaults) {
  const Count hidden = width_of(config, "hidden_size");
  const bool implies_vocab = defaults.vocab && !config.has("vocab_size");
  return {.arch = {.hidden = hidden,
                   .norm = {.epsilon =
                                config.maybe_number("rms_norm_eps", kProbability).value_or(defaults.epsilon)},
                   .max_positions = config.maybe_count("max_position_embeddings", kSequenceRange)},
          .embedding = {.vocab = implies_vocab ? *defaults.vocab : config.count("vocab_size", kVocabRange),
                        .tied = flag_of(config, "tie_word_embeddings", defaults.tied)},
          .attention = grouped_attention(config, hidden, defaults),
          .mlp = {.width = width_of(config, defaults.ffn_key)},
          .layers = std::vector<LayerChoice>(config.count("num_hidden_layers", kLayerRange))};
}

Attention plain_attention(Count hidden, const Value& heads, bool bias) {
  const Count count = read_count(heads, kHeadRange);
  return {.heads = count,
          .kv_heads = count,
          .head_dim = default_head_dim(hidden, heads),
          .qkv_bias = bias,
          .out_bias = bias};
}

void read_attention_bias(const Fields& config, Attention& attention, bool usual) {
  attention.qkv_bias = attention.out_bias = flag_of(config, "attention_bias", usual);
}

std::span<const Value> layer_list(const Fields& config, std::string_view key, const Transformer& model) {
  const Value* list = config.find(key);
  if (list == nullptr) return {};
  if (read_list(*list).size() != model.layers.size())
    list->refuse(msg::model_not_one_entry_a_layer, msg::model_match_layer_count);
  return list->items;
}

void read_layer_types(const Fields& config, Transformer& model, LayerPattern usual) {
  const std::span<const Value> types = layer_list(config, "layer_types", model);
  const std::string_view windowed = model.attention.chunked ? "chunked_attention" : "sliding_attention";
  const auto known = names("full_attention", model.recurrent ? "linear_attention" : windowed);
  for (Count i = 0; i < std::ssize(model.layers); ++i) {
    const bool full =
        !types.empty() ? read_choice(types[i], known) == 0 : i % usual.period == usual.first_full;
    model.layers[i].windowed = !full;
    if (!full && model.recurrent) model.layers[i].mixer = Mixer::recurrent;
  }
}

void read_qwen_window(const Fields& config, Transformer& model, bool starts_full) {
  if (!flag_of(config, "use_sliding_window", false)) return;
  model.attention.window = window_of(config, 4096);
  if (config.has("layer_types")) {
    read_layer_types(config, model, {});
  } else if (starts_full) {
    const Count full = config.maybe_count("max_window_layers", or_zero(kLayerRange)).value_or(28);
    for (Count i = 0; i < std::ssize(model.layers); ++i) model.layers[i].windowed = i >= full;
  }
}

Experts& add_experts(const Fields& config, Transformer& model, Count width) {
  const Count count =
      read_count(any_of(config, {"num_local_experts", "num_experts", "n_routed_experts"}), kExpertRange);
  return model.experts.emplace(
      Experts{{.width = width},
              count,
              read_count(any_of(config, {"num_experts_per_tok", "top_k_experts"}), {1, real(count)})});
}

}  // namespace meshplan::families
