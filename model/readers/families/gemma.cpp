// Gemma 3n and Gemma 4, whose layers share keys and have embeddings of their own, and their towers.
#include "model/readers/families/towers.hpp"

namespace meshplan::families {
namespace {

constexpr Norm kScaledNorm{.scales_in_fp32 = true};
constexpr Norm kUnscaledNorm{.scaled = false};

Transformer with_value_norms(const Fields& config, Defaults defaults, Count period) {
  defaults.head_dim = 256;
  defaults.tied = true;
  Transformer model = like_llama(config, defaults);
  model.arch.norm.scales_in_fp32 = true;
  Attention& attention = model.attention;
  read_attention_bias(config, attention);
  attention.norms = model.mlp.norms = Norms::both;
  attention.window = window_of(config, 512);
  attention.qk_norm = QkNorm::each_head;
  attention.value_norm = true;
  attention.stored_layers =
      2;  // They are the last sliding layer and the last global one that make their own.
  read_layer_types(config, model, {.period = period});
  return model;
}

// Returns the width of each layer's input, which may be 0.
Count add_layer_embeddings(const Fields& config, Transformer& model) {
  const Count width = config.maybe_count("hidden_size_per_layer_input", or_zero(kWidthRange)).value_or(256);
  if (width == 0) return 0;
  const Count vocab = config.maybe_count("vocab_size_per_layer_input", kVocabRange).value_or(262144);
  model.after_embedding.emplace_back(LayerEmbeddings{vocab, std::ssize(model.layers), width});
  return width;
}

// Layers from this one on use the keys and values of earlier ones.
Count first_borrower(const Fields& config, const Transformer& model, Count usual) {
  const Count layers = std::ssize(model.layers);
  return layers - config.maybe_count("num_kv_shared_layers", {0, real(layers)}).value_or(usual);
}

Transformer gemma3n(const Fields& config) {
  // Each layer has a width of its own, so the one that is read here is only a stand-in.
  Transformer model = with_value_norms(config, {.kv_heads = 2, .vocab = 262400, .ffn_key = "hidden_size"}, 5);
  model.head.softcap = config.has("final_logit_softcapping") || !is_stated(config, "final_logit_softcapping");
  model.arch.streams = config.maybe_count("altup_num_inputs", kFactorRange).value_or(4);
  const Count layer_input = add_layer_embeddings(config, model);
  model.after_embedding.emplace_back(StreamStep{StreamStep::Kind::project});
  model.before_head = {StreamStep{StreamStep::Kind::project}};

  const Value& width = config.at("intermediate_size");
  const auto widths =
      width.is_list() ? layer_list(config, "intermediate_size", model) : std::span<const Value>();
  const std::span<const Value> sparsity = layer_list(config, "activation_sparsity_pattern", model);
  constexpr Count kUsualSparseLayers = 10;
  std::vector<Mlp> mlps(model.layers.size(), model.mlp);
  for (Count i = 0; i < std::ssize(mlps); ++i) {
    mlps[i].width = read_count(widths.empty() ? width : widths[i], kWidthRange);
    const bool usual = i < kUsualSparseLayers && std::ssize(mlps) > kUsualSparseLayers;
    if (sparsity.empty() ? usual : read_number(sparsity[i], kProbability) > 0)
      mlps[i].activation = Activation::top_k;
  }
  model.refine = [=, first = first_borrower(config, model, 15), laurel = width_of(config, "laurel_rank", 64),
                  hidden = model.arch.hidden](std::vector<Part>& parts, Count layer) {
    auto attention = std::get<Attention>(parts.front());
    if (layer >= first) attention.key_values = KeyValues::borrowed;
    parts = {StreamStep{StreamStep::Kind::predict}, attention,         NarrowBranch{laurel}, mlps[layer],
             StreamStep{StreamStep::Kind::correct}, LayerScale{hidden}};
    if (layer_input > 0) parts.emplace_back(NarrowBranch{layer_input, /*gates_layer_input=*/true});
  };
  return model;
}

// Global layers have wider heads. A config that transformers saved lists them one by one.
std::vector<Attention> gemma4_attention(const Fields& config, const Transformer& model) {
  const bool joined = flag_of(config, "attention_k_eq_v", false);
  const Count first = first_borrower(config, model, 0);
  std::vector<Attention> layers(model.layers.size(), model.attention);
  const auto resize = [](Attention& attention, Count head_dim, const Value* kv_heads) {
    attention.head_dim = head_dim;
    if (kv_heads != nullptr) attention.kv_heads = read_kv_heads(*kv_heads, attention.heads);
  };
  const Value* listed = config.find("per_layer_config");
  for (Count i = 0; i < std::ssize(layers); ++i) {
    if (!model.layers[i].windowed) {
      layers[i].window.reset();
      if (joined) layers[i].key_values = KeyValues::joined;
      if (listed == nullptr)
        resize(layers[i], width_of(config, "global_head_dim", 512),
               joined ? config.find("num_global_key_value_heads") : nullptr);
    }
    if (i >= first) layers[i].key_values = KeyValues::borrowed;
  }
  if (listed == nullptr) return layers;
  for (const Value& entry : Fields(*listed).map().items) {
    Value index = scalar(entry.key, entry.origin);
    index.path = entry.path;
    Attention& attention = layers[read_count(index, {0, real(std::ssize(layers) - 1)})];
    const Fields own(entry);
    resize(attention, width_of(own, "head_dim", attention.head_dim), own.find("num_key_value_heads"));
  }
  return layers;
}

Transformer gemma4(const Fields& config) {
  Transformer model = with_value_norms(config, {.kv_heads = 4, .vocab = 262144}, 6);
  model.layers.back().windowed = false;
  model.attention.needs_sdpa = true;  // The global layers' heads are too wide for flash-attn.
  model.head.softcap = config.has("final_logit_softcapping");
  const Count layer_input = add_layer_embeddings(config, model);
  if (flag_of(config, "enable_moe_block", false)) {
    Experts& experts = add_experts(
        config, model,
        read_count(any_of(config, {"moe_intermediate_size", "expert_intermediate_size"}), kWidthRange));
    experts.expert.norms = Norms::both;
    experts.shared_width = model.mlp.width;
    experts.normed_apart = experts.fp32_weights = experts.router_adapted = true;
  }
  model.refine = [=, attention = gemma4_attention(config, model),
                  doubles = flag_of(config, "use_double_wide_mlp", false)](std::vector<Part>& parts,
                                                                           Count layer) {
    parts.front() = attention[layer];
    if (doubles && attention[layer].key_values == KeyValues::borrowed) {
      auto* experts = std::get_if<Experts>(&parts.back());
      (experts != nullptr ? experts->shared_width : std::get<Mlp>(parts.back()).width) *= 2;
    }
    if (layer_input > 0) parts.emplace_back(NarrowBranch{layer_input, /*gates_layer_input=*/true});
  };
  return model;
}

Conformer read_conformer(const Fields& audio, const std::string& prefix, std::string_view channels_key) {
  const auto count = [&](const char* key, Range range) { return audio.count(prefix + key, range); };
  const Value& heads = audio.at(prefix + "num_attention_heads");
  const Count hidden = width_of(audio, "hidden_size");
  return {.channels = &audio.at(channels_key),
          .layers = count("num_hidden_layers", kLayerRange),
          .heads = hidden / default_head_dim(hidden, heads),
          .kernel = count("conv_kernel_size", kWidthRange),
          .chunk = count("attention_chunk_size", kWidthRange),
          .context = count("attention_context_left", kWidthRange) - 1 +
                     count("attention_context_right", or_zero(kWidthRange))};
}

// A tower's own tokens have a small table and a norm. What it makes is normalised on both sides of a
// projection.
void add_gemma3n_embedder(const Fields& tower, Transformer& model, const Stream& stream, Count merged) {
  const Count hidden = model.arch.hidden;
  model.front.push_back({{RowTable{width_of(tower, "vocab_size", 128)}, kScaledNorm,
                          Projector{.merged = merged, .widths = {stream.width, hidden}, .norm = kScaledNorm},
                          Projector{.merged = merged, .widths = {hidden}, .norm = kUnscaledNorm}},
                         stream});
}

Transformer gemma3n_whole(const Fields& config) {
  Transformer model = read_language_model(config, "gemma3n_text");
  const Fields vision(config.at("vision_config"));
  if (vision.maybe_string("architecture").value_or("mobilenetv5_300m_enc") != "mobilenetv5_300m_enc")
    vision.at("architecture").refuse(msg::model_unknown_tower, msg::model_trace_it);
  const Stream pooled = add_mobilenet_v5(model, width_of(vision, "hidden_size"));
  add_gemma3n_embedder(vision, model, pooled, 1);
  // This is the size in the checkpoints' preprocessor_config.json.
  model.arch.vision = {{768, 768}, pooled.grid, /*fixed=*/true};

  const Fields audio(config.at("audio_config"));
  Conformer conformer = read_conformer(audio, "conf_", "sscp_conv_channel_size");
  conformer.mel_bins = width_of(audio, "input_feat_size", 128);
  const Stream frames =
      add_conformer(model, {Stream::Kind::audio, width_of(audio, "hidden_size"), {}, kScaledNorm}, conformer);
  add_gemma3n_embedder(audio, model, frames,
                       audio.maybe_count("conf_reduction_factor", kFactorRange).value_or(4));
  return model;
}

void add_gemma4_vision(const Fields& vision, Transformer& model) {
  Tower tower(vision, model, kScaledNorm, /*class_tokens=*/0);
  tower.make_like_llama();
  tower.stream.clamps = flag_of(vision, "use_clipped_linears", false);
  Attention& attention = tower.attention;
  if (const Value* kv_heads = vision.find("num_key_value_heads"))
    attention.kv_heads = read_kv_heads(*kv_heads, attention.heads);
  attention.head_dim = width_of(vision, "head_dim", 64);
  attention.norms = tower.mlp.norms = Norms::both;
  attention.qk_norm = QkNorm::each_head;
  attention.value_norm = attention.needs_sdpa = true;
  // There is a table of positions for each axis.
  tower.add(
      {Patches{tower.patch_values, false, 2 * width_of(vision, "position_embedding_size", 10240), true}});
  tower.add_layers();
  const Count merge = vision.maybe_count("pooling_kernel_size", kFactorRange).value_or(3);
  tower.add({Projector{
      .merged = merge * merge, .widths = {tower.stream.width, model.arch.hidden}, .norm = kUnscaledNorm}});
  // By default the processor makes room for 280 tokens, whatever the image's shape.
  constexpr ImageSize kTokens{14, 20};
  const Count side = merge * tower.stream.grid.stride;
  tower.set_image({kTokens.height * side, kTokens.width * side}, merge, /*fixed=*/false);
}

void add_gemma4_audio(const Fields& audio, Transformer& model) {
  Conformer conformer = read_conformer(audio, "", "subsampling_conv_channels");
  // The class takes the first convolution's channels for the number of mel bins.
  if (!conformer.channels->items.empty())
    conformer.mel_bins = read_count(conformer.channels->items.front(), kWidthRange);
  const Stream frames = add_conformer(model,
                                      {Stream::Kind::audio,
                                       width_of(audio, "hidden_size"),
                                       {},
                                       kScaledNorm,
                                       flag_of(audio, "use_clipped_linears", true)},
                                      conformer);
  const Count outputs = width_of(audio, "output_proj_dims", 1536);
  model.front.push_back({{Projector{1, {frames.width, outputs}, /*bias=*/true},
                          Projector{.widths = {outputs, model.arch.hidden}, .norm = kUnscaledNorm}},
                         frames});
}

Transformer gemma4_whole(const Fields& config) {
  Transformer model = read_language_model(config, "gemma4_text");
  if (const Value* vision = config.find("vision_config")) add_gemma4_vision(Fields(*vision), model);
  if (const Value* audio = config.find("audio_config")) add_gemma4_audio(Fields(*audio), model);
  return model;
}

}  // namespace

Readers gemma_readers() {
  return {{"gemma3n", gemma3n_whole},
          {"gemma3n_text", gemma3n},
          {"gemma4", gemma4_whole},
          {"gemma4_text", gemma4}};
}

}  // namespace meshplan::families
