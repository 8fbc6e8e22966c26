// Encoders of text and of images, and the encoder-decoders.
#include "model/readers/families/keys.hpp"

namespace meshplan::families {
namespace {

// ModernBERT's global layers have this base. It changes no cost.
constexpr double kModernBertTheta = 160000;

Transformer encoder(const Fields& config, bool bias, double usual_dropout) {
  const Count hidden = width_of(config, "hidden_size");
  Transformer model{.arch = {.hidden = hidden, .norm = layer_norm(config, "layer_norm_eps")},
                    .attention = plain_attention(hidden, config.at("num_attention_heads"), bias),
                    .mlp = {.kind = MlpKind::gelu,
                            .width = width_of(config, "intermediate_size"),
                            .bias = bias,
                            .dropout = drops(config, "hidden_dropout_prob", usual_dropout),
                            .activation = activation_of(config, "hidden_act", "gelu")},
                    .layers = std::vector<LayerChoice>(config.count("num_hidden_layers", kLayerRange)),
                    .head = {.kind = HeadKind::masked_lm,
                             .bias = true,
                             .transform = Transform::normed,
                             .transform_bias = bias,
                             .all_logits = true},
                    .classifier = {.bias = true}};
  model.attention.causal = model.attention.fp32_softmax = false;
  model.attention.score_dropout = drops(config, "attention_probs_dropout_prob", usual_dropout);
  model.attention.dropout = model.mlp.dropout;
  return model;
}

void add_words(const Fields& config, Transformer& model) {
  model.embedding = {.vocab = config.count("vocab_size", kVocabRange),
                     .tied = flag_of(config, "tie_word_embeddings", true),
                     .dropout = model.mlp.dropout};
  model.embedding_norm = true;
  model.arch.max_positions = config.count("max_position_embeddings", kSequenceRange);
}

// The first `offset` rows of the position table are never used.
Transformer like_bert(const Fields& config, Count offset) {
  require_flag(config, "add_cross_attention", false);
  require_flag(config, "is_decoder", false);
  Transformer model = encoder(config, /*bias=*/true, /*usual_dropout=*/0.1);
  add_words(config, model);
  model.embedding.positions =
      config.count("max_position_embeddings", {real(offset + 1), kSequenceRange.most}) - offset;
  model.arch.max_positions = model.embedding.positions;
  model.embedding.spare_rows = offset + width_of(config, "type_vocab_size", 2);
  model.attention.norms = model.mlp.norms = Norms::sum;
  model.head.norm = false;
  model.classifier = {.bias = true, .transform = Transform::dense, .transform_bias = true};
  return model;
}

Transformer bert(const Fields& config) { return like_bert(config, /*offset=*/0); }
// Its positions start after the padding token, whose id is 1.
Transformer roberta(const Fields& config) { return like_bert(config, /*offset=*/2); }

Transformer modernbert(const Fields& config) {
  Transformer model = encoder(config, /*bias=*/false, /*usual_dropout=*/0);
  add_words(config, model);
  model.arch.norm = layer_norm(config, "norm_eps", flag_of(config, "norm_bias", false));
  model.embedding.dropout = drops(config, "embedding_dropout", 0);
  Attention& attention = model.attention;
  read_attention_bias(config, attention);
  attention.joint_qkv = attention.fp32_softmax = true;
  attention.rope_theta = kModernBertTheta;
  attention.window = config.maybe_count("local_attention", kSequenceRange).value_or(128);
  attention.score_dropout = attention.dropout = drops(config, "attention_dropout", 0);
  read_layer_types(config, model,
                   {.period = layers_of(config, "global_attn_every_n_layers", 3), .first_full = 0});
  model.layers.front().normed = false;
  model.mlp = {.width = model.mlp.width,
               .bias = flag_of(config, "mlp_bias", false),
               .joint = true,
               .inner_dropout = drops(config, "mlp_dropout", 0)};
  model.head.bias = flag_of(config, "decoder_bias", true);
  model.head.transform_bias = flag_of(config, "classifier_bias", false);
  model.head.all_logits = !flag_of(config, "sparse_prediction", false);
  model.classifier = {
      .bias = true, .transform = Transform::normed, .transform_bias = model.head.transform_bias};
  return model;
}

Transformer vit(const Fields& config) {
  Transformer model = encoder(config, /*bias=*/true, /*usual_dropout=*/0);
  model.attention.qkv_bias = flag_of(config, "qkv_bias", true);
  const Count patch = config.count("patch_size", kPixelRange);
  const Vision vision{read_image_size(config.at("image_size")), {.stride = patch, .extra = 1}};
  model.arch.sample = SampleKind::image;
  model.arch.vision = vision;
  // Each patch has a position. The class token has one too, and a row of its own.
  const Count rows = (vision.size.height / patch) * (vision.size.width / patch) + 2;
  model.patches = {width_of(config, "num_channels", kColours) * patch * patch, true, rows};
  model.classify(labels_of(config));
  return model;
}

Transformer t5(const Fields& config) {
  const std::string feed_forward = config.maybe_string("feed_forward_proj").value_or("relu");
  const bool dropout = drops(config, "dropout_rate", 0.1);
  const Count heads = config.count("num_heads", kHeadRange);
  const Count depth = config.count("num_layers", kLayerRange);
  constexpr Count kStacks = 2;  // The encoder and the decoder each have a table of position biases.
  Transformer model{
      .arch = {.hidden = width_of(config, "d_model"),
               .max_positions = config.maybe_count("n_positions", kSequenceRange),
               .lacks_sdpa = true,
               .notes = {msg::model_encoder_decoder_lengths()}},
      .embedding = {.vocab = config.count("vocab_size", kVocabRange),
                    .tied = flag_of(config, "tie_word_embeddings", true),
                    .dropout = dropout,
                    .position_biases =
                        kStacks * heads * width_of(config, "relative_attention_num_buckets", 32)},
      .attention = {.heads = heads,
                    .kv_heads = heads,
                    .head_dim = width_of(config, "d_kv"),
                    .score_dropout = dropout,
                    .dropout = dropout,
                    .fp32_softmax = false},
      .mlp = {.kind = feed_forward.starts_with("gated") ? MlpKind::swiglu : MlpKind::gelu,
              .width = width_of(config, "d_ff"),
              .dropout = dropout,
              .activation = activation_named(feed_forward == "gated-gelu" ? "gelu_new" : feed_forward),
              .inner_dropout = dropout},
      .layers = std::vector<LayerChoice>(layers_of(config, "num_decoder_layers", depth)),
      .classifier = {.bias = true, .transform = Transform::dense, .transform_bias = true}};
  Attention unmasked = model.attention;
  unmasked.causal = false;
  model.front.assign(depth, {{unmasked, model.mlp}});
  model.front.back().parts.emplace_back(model.arch.norm);
  unmasked.cross = true;
  model.cross_attention = unmasked;
  return model;
}

Transformer whisper(const Fields& config) {
  const Count hidden = width_of(config, "d_model");
  const Count frames = config.count("max_source_positions", kSequenceRange);
  const Count positions = config.count("max_target_positions", kSequenceRange);
  const bool dropout = drops(config, "dropout", 0);
  const auto attention = [&](std::string_view heads_key, bool causal) {
    Attention own = plain_attention(hidden, config.at(heads_key), /*bias=*/true);
    own.causal = causal;
    own.key_bias = own.fp32_softmax = false;
    own.heads_first = true;
    own.dropout = dropout;
    own.score_dropout = drops(config, "attention_dropout", 0);
    return own;
  };
  const auto mlp = [&](std::string_view width_key) {
    return Mlp{.kind = MlpKind::gelu,
               .width = width_of(config, width_key),
               .bias = true,
               .dropout = dropout,
               .activation = activation_of(config, "activation_function", "gelu"),
               .inner_dropout = drops(config, "activation_dropout", 0)};
  };
  Transformer model{.arch = {.hidden = hidden,
                             .norm = {NormKind::layernorm, true},
                             .max_positions = positions,
                             .notes = {msg::model_audio_encoder(frames)}},
                    .embedding = {.vocab = config.count("vocab_size", kVocabRange),
                                  .positions = positions,
                                  .tied = flag_of(config, "tie_word_embeddings", true),
                                  .dropout = dropout},
                    .attention = attention("decoder_attention_heads", true),
                    .cross_attention = attention("decoder_attention_heads", false),
                    .mlp = mlp("decoder_ffn_dim"),
                    .layers = std::vector<LayerChoice>(config.count("decoder_layers", kLayerRange))};
  model.head.upcasts = false;
  model.cross_attention->cross = true;
  model.cross_attention->encoder_len = frames;

  // Two convolutions take the spectrogram to half as many positions.
  const Stream stream{Stream::Kind::encoder, hidden, {.extra = frames}, model.arch.norm};
  const ConvLayer first{.inputs = width_of(config, "num_mel_bins", 80),
                        .outputs = hidden,
                        .taps = 3,
                        .positions = 2,
                        .bias = true,
                        .activated = true,
                        .raw = true};
  const ConvLayer second{
      .inputs = hidden, .outputs = hidden, .taps = 3, .shrink = 2, .bias = true, .activated = true};
  // The encoder's last norm stands with them, because it is not recomputed either.
  model.front.push_back({{first, second, RowTable{frames, /*fixed=*/true}, model.arch.norm}, stream});
  model.front.insert(model.front.end(), config.count("encoder_layers", kLayerRange),
                     {{attention("encoder_attention_heads", false), mlp("encoder_ffn_dim")}, stream});
  return model;
}

}  // namespace

Readers encoder_readers() {
  return {{"bert", bert}, {"modernbert", modernbert}, {"roberta", roberta},    {"t5", t5},
          {"vit", vit},   {"whisper", whisper},       {"xlm-roberta", roberta}};
}

}  // namespace meshplan::families
