// What the readers of config.json share. docs/models.md says how to add one.
//
// Where a key is absent, the value is the default of transformers' own config class. The sizes that define a
// model are never defaulted.
#pragma once

#include <span>

#include "model/arch/limits.hpp"
#include "model/arch/transformer.hpp"

namespace meshplan::families {

struct Reader {
  std::string_view model_type;
  Transformer (*read)(const Fields& config);
};
using Readers = std::span<const Reader>;

// One list for each source file of this folder.
Readers dense_readers();
Readers expert_readers();
Readers layernorm_readers();
Readers encoder_readers();
Readers hybrid_readers();
Readers vision_readers();

// The language model of a nested config, or of a flat one.
Transformer read_language_model(const Fields& config, std::string_view usual_type);

inline constexpr Range kProbability{0, 1};

// Even as null.
bool is_stated(const Fields& config, std::string_view key);
// Under the first of its names that the config uses.
const Value& any_of(const Fields& config, std::initializer_list<std::string_view> keys);
Count width_of(const Fields& config, std::string_view key, std::optional<Count> fallback = std::nullopt);
bool flag_of(const Fields& config, std::string_view key, bool fallback);
bool drops(const Fields& config, std::string_view key, double usual_rate);
// Refuses a flag that is set to anything else.
void require_flag(const Fields& config, std::string_view key, bool supported);
// A null window means none, and an absent one the family's own.
std::optional<Count> window_of(const Fields& config, std::optional<Count> usual);
Count labels_of(const Fields& config);
Activation activation_named(const std::string& name);
Norm layer_norm(const Fields& config, std::string_view epsilon_key, bool bias = true);

// Where the families built like Llama differ in what an absent key means.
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
// Every head with keys and values of its own.
Attention plain_attention(Count hidden, const Value& heads, bool bias);
// `attention_bias`, on all four projections.
void read_attention_bias(const Fields& config, Attention& attention, bool usual = false);
// `layer_types`, or else every `period`-th layer whole and the others windowed or recurrent.
void read_layer_types(const Fields& config, Transformer& model, Count period, Count first_whole);
// Qwen states a window even where it is off, and then keeps its first layers whole.
void read_qwen_window(const Fields& config, Transformer& model, Count usual_whole_layers);
Experts routed_experts(const Fields& config, Count width);

}  // namespace meshplan::families
