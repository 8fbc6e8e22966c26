// What the readers of config.json share. docs/models.md says how to add one.
//
// A number beside a key, or in `Defaults`, is what the key means where it is absent: the default of that
// model type's config class in transformers. The sizes that define a model are never defaulted.
#pragma once

#include <map>
#include <span>

#include "base/messages/model.hpp"
#include "model/arch/limits.hpp"
#include "model/arch/transformer.hpp"

namespace meshplan::families {

// The reader of each model type. Each source file of this folder lists its own.
using Readers = std::map<std::string_view, Transformer (*)(const Fields& config)>;
Readers dense_readers();
Readers expert_readers();
Readers layernorm_readers();
Readers encoder_readers();
Readers hybrid_readers();
Readers vision_readers();
Readers sparse_readers();
Readers gemma_readers();

// Reads the language model of a nested config, or of a flat one.
Transformer read_language_model(const Fields& config, std::string_view usual_type);
// The same, where the nested config may be of any type.
Transformer read_any_language_model(const Fields& config, std::string_view usual_type);

inline constexpr Range kProbability{0, 1};

// A key that is null is stated too.
bool is_stated(const Fields& config, std::string_view key);
// Finds a value under the first of its names that the config uses.
const Value& any_of(const Fields& config, std::initializer_list<std::string_view> keys);
Count width_of(const Fields& config, std::string_view key, std::optional<Count> fallback = std::nullopt);
Count layers_of(const Fields& config, std::string_view key, Count fallback);
bool flag_of(const Fields& config, std::string_view key, bool fallback);
bool drops(const Fields& config, std::string_view key, double usual_rate);
// Refuses a flag that is set to anything else.
void require_flag(const Fields& config, std::string_view key, bool supported);
// A null count means none, and an absent one the default.
std::optional<Count> nullable_count(const Fields& config, std::string_view key, Range range,
                                    std::optional<Count> usual);
std::optional<Count> window_of(const Fields& config, std::optional<Count> usual);
Count labels_of(const Fields& config);
Activation activation_named(const std::string& name);
Activation activation_of(const Fields& config, std::string_view key, const char* usual);
Norm layer_norm(const Fields& config, std::string_view epsilon_key, bool bias = true);

// The model families that are built like Llama differ in these defaults, which start as Llama's.
struct Defaults {
  std::optional<Count> kv_heads;
  std::optional<Count> head_dim;
  std::optional<Count> vocab;
  double epsilon = 1e-6;
  double rope_theta = kRopeTheta;
  bool tied = false;
  std::string_view ffn_key = "intermediate_size";
};

Attention grouped_attention(const Fields& config, Count hidden, const Defaults& defaults);
Transformer like_llama(const Fields& config, const Defaults& defaults);
// Every head has keys and values of its own.
Attention plain_attention(Count hidden, const Value& heads, bool bias);
// Reads `attention_bias`, which applies to all four projections.
void read_attention_bias(const Fields& config, Attention& attention, bool usual = false);
// One layer in every `period` has full attention, and the others are windowed or recurrent.
struct LayerPattern {
  Count period = 1;
  Count first_full = period - 1;
};

// The list under `key`, which must have an entry for each layer. It is empty where the key is absent.
std::span<const Value> layer_list(const Fields& config, std::string_view key, const Transformer& model);
// Reads `layer_types`, or else follows the pattern.
void read_layer_types(const Fields& config, Transformer& model, LayerPattern usual);
// Qwen states a window even where it is off. Its dense models give their first layers full attention.
void read_qwen_window(const Fields& config, Transformer& model, bool starts_full);
// Gives the model routed experts of this width, and returns them.
Experts& add_experts(const Fields& config, Transformer& model, Count width);
// The same for Qwen's keys, which may also keep some layers dense.
Experts& add_qwen_experts(const Fields& config, Transformer& model);

// What DeepSeek's config classes differ in.
struct DeepSeekDefaults {
  Count shared_experts = 1;
  Count dense_layers = 0;
};

// A model of DeepSeek's latent attention and experts.
Transformer like_deepseek(const Fields& config, DeepSeekDefaults usual);

}  // namespace meshplan::families
