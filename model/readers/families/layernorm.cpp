// Decoders built like GPT-2, with LayerNorm and an MLP of two matrices.
#include "model/readers/families/keys.hpp"

namespace meshplan::families {
namespace {

// GPT-2's MLP is this many times as wide as its stream.
constexpr Count kMlpExpansion = 4;

Transformer like_gpt2(const Fields& config, bool bias, bool tied) {
  const Count hidden =
      read_count(any_of(config, {"n_embed", "n_embd", "d_model", "hidden_size"}), kWidthRange);
  const Value& layers = any_of(config, {"num_hidden_layers", "n_layer", "n_layers"});
  const char* epsilon_key = config.has("layer_norm_eps") ? "layer_norm_eps" : "layer_norm_epsilon";
  Transformer model{.arch = {.hidden = hidden,
                             .norm = layer_norm(config, epsilon_key),
                             .max_positions = config.maybe_count("max_position_embeddings", kSequenceRange)},
                    .embedding = {.vocab = config.count("vocab_size", kVocabRange),
                                  .tied = flag_of(config, "tie_word_embeddings", tied)},
                    .attention = plain_attention(
                        hidden, any_of(config, {"num_attention_heads", "n_head", "n_heads"}), bias),
                    .mlp = {.kind = MlpKind::gelu, .width = kMlpExpansion * hidden, .bias = bias},
                    .layers = std::vector<LayerChoice>(read_count(layers, kLayerRange))};
  model.attention.joint_qkv = true;
  model.attention.score_dropout = drops(config, "attention_dropout", 0);
  model.attention.dropout = model.mlp.dropout = drops(config, "hidden_dropout", 0);
  return model;
}

Transformer gpt2(const Fields& config) {
  require_flag(config, "add_cross_attention", false);
  Transformer model = like_gpt2(config, /*bias=*/true, /*tied=*/true);
  model.embedding.positions =
      read_count(any_of(config, {"n_positions", "max_position_embeddings"}), kSequenceRange);
  model.arch.max_positions = model.embedding.positions;
  model.embedding.dropout = drops(config, "embd_pdrop", 0.1);
  model.attention.score_dropout = drops(config, "attn_pdrop", 0.1);
  model.attention.dropout = model.mlp.dropout = drops(config, "resid_pdrop", 0.1);
  model.mlp.width = width_of(config, "n_inner", model.mlp.width);
  model.mlp.activation = activation_of(config, "activation_function", "gelu_new");
  return model;
}

Transformer gpt_neox(const Fields& config) {
  Transformer model = like_gpt2(config, /*bias=*/true, /*tied=*/false);
  read_attention_bias(config, model.attention, true);
  model.attention.rope_theta = kRopeTheta;
  model.mlp.width = width_of(config, "intermediate_size");
  model.mlp.activation = activation_of(config, "hidden_act", "gelu");
  model.mlp.parallel = flag_of(config, "use_parallel_residual", true);
  return model;
}

Transformer bloom(const Fields& config) {
  Transformer model = like_gpt2(config, /*bias=*/true, /*tied=*/true);
  model.embedding_norm = model.arch.lacks_sdpa = true;
  return model;
}

Transformer mpt(const Fields& config) {
  require_flag(config, "no_bias", true);
  Transformer model = like_gpt2(config, /*bias=*/false, /*tied=*/true);
  model.arch.norm.bias = false;
  model.arch.max_positions = config.maybe_count("max_seq_len", kSequenceRange);
  model.arch.lacks_sdpa = true;
  model.attention.dropout = model.mlp.dropout = drops(config, "resid_pdrop", 0);
  model.mlp.width =
      model.arch.hidden * config.maybe_count("expansion_ratio", kFactorRange).value_or(kMlpExpansion);
  return model;
}

Transformer falcon(const Fields& config) {
  Transformer model = like_gpt2(config, flag_of(config, "bias", false), /*tied=*/true);
  Attention& attention = model.attention;
  const bool is_new = flag_of(config, "new_decoder_architecture", false);
  if (is_new && config.has("num_kv_heads"))
    attention.kv_heads = read_kv_heads(config.at("num_kv_heads"), attention.heads);
  if (!is_new && flag_of(config, "multi_query", true)) attention.kv_heads = 1;
  if (!flag_of(config, "alibi", false)) attention.rope_theta = kRopeTheta;
  model.mlp.width = width_of(config, "ffn_hidden_size", model.mlp.width);
  // Side by side, attention and the MLP may share one norm.
  const Count norms = config.maybe_count("num_ln_in_parallel_attn", {1, 2}).value_or(is_new ? 2 : 1);
  model.mlp.parallel = flag_of(config, "parallel_attn", true);
  if (model.mlp.parallel && norms == 1) model.mlp.norms = Norms::none;
  return model;
}

Transformer opt(const Fields& config) {
  require_flag(config, "layer_norm_elementwise_affine", true);
  Transformer model = like_gpt2(config, flag_of(config, "enable_bias", true), /*tied=*/true);
  model.embedding.positions = config.count("max_position_embeddings", kSequenceRange);
  model.embedding.spare_rows = 2;  // OPT's positions start at 2.
  const Count width = width_of(config, "word_embed_proj_dim", model.arch.hidden);
  if (width != model.arch.hidden) model.embedding.width = model.head.width = width;
  model.attention.joint_qkv = false;
  model.attention.dropout = model.mlp.dropout = drops(config, "dropout", 0.1);
  model.mlp.width = width_of(config, "ffn_dim");
  model.mlp.activation = activation_of(config, "activation_function", "relu");
  const bool before = flag_of(config, "do_layer_norm_before", true);
  model.attention.norms = model.mlp.norms = before ? Norms::input : Norms::sum;
  model.head.norm = before && !flag_of(config, "_remove_final_layer_norm", false);
  return model;
}

}  // namespace

Readers layernorm_readers() {
  return {{"bloom", bloom},       {"falcon", falcon}, {"gpt2", gpt2},
          {"gpt_neox", gpt_neox}, {"mpt", mpt},       {"opt", opt}};
}

}  // namespace meshplan::families
