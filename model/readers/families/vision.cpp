// Language models with a vision tower.
#include <algorithm>
#include <cmath>

#include "model/readers/families/towers.hpp"

namespace meshplan::families {
namespace {

// Assumed for a tower that takes any size, where the job gives none. Qwen's merged patches divide it.
constexpr ImageSize kUsualImage{448, 448};

Transformer gemma3_vl(const Fields& config) {
  Transformer model = read_language_model(config, "gemma3_text");
  model.embedding.tied = flag_of(config, "tie_word_embeddings", true);
  const Fields vision(config.at("vision_config"));
  if (flag_of(vision, "vision_use_head", true))
    vision.map().refuse(msg::model_pooling_head, msg::model_turn_off_pooling_head);
  const Tower tower(vision, model, layer_norm(vision, "layer_norm_eps"), /*class_tokens=*/0);
  const Count size = vision.count("image_size", kPixelRange);
  const Count side = std::max<Count>(1, size / tower.stream.grid.stride);
  const Count tokens = width_of(config, "mm_tokens_per_image", 256);
  const Count merge = std::max<Count>(1, side / std::llround(std::sqrt(real(tokens))));
  tower.add({Patches{tower.patch_values, true, side * side}});
  tower.add_layers();
  // Patches are averaged, not joined, and the projection is a bare parameter that LoRA does not find.
  tower.add({tower.stream.norm, model.arch.norm,
             Projector{merge * merge, {tower.stream.width, model.arch.hidden}, false, false}});
  tower.set_image({size, size}, merge, /*fixed=*/true);
  return model;
}

Transformer llama4_vl(const Fields& config) {
  Transformer model = read_language_model(config, "llama4_text");
  const Fields vision(config.at("vision_config"));
  Tower tower(vision, model, layer_norm(vision, "norm_eps"), /*class_tokens=*/1);
  tower.attention.rope_theta = kRopeTheta;
  const Count size = vision.count("image_size", kPixelRange);
  const Count side = size / tower.stream.grid.stride;
  const Count merge = std::llround(1 / vision.maybe_number("pixel_shuffle_ratio", {0.01, 1}).value_or(0.5));
  // The class token has a position, and a row of its own.
  tower.add({Patches{tower.patch_values, false, side * side + 2, true}, tower.stream.norm});
  tower.add_layers();
  tower.add({tower.stream.norm, Projector{merge * merge,
                                          {tower.mlp.width, width_of(vision, "projector_input_dim"),
                                           width_of(vision, "projector_output_dim"), model.arch.hidden}}});
  tower.set_image({size, size}, merge, /*fixed=*/true);
  return model;
}

Tower qwen_tower(const Fields& vision, Transformer& model, const Norm& norm) {
  Tower tower(vision, model, norm, /*class_tokens=*/0);
  tower.attention.joint_qkv = true;
  tower.attention.rope_theta = kRopeTheta;
  // An image is a clip of equal frames.
  tower.patch_values *= vision.maybe_count("temporal_patch_size", kFactorRange).value_or(2);
  return tower;
}

void add_qwen_merger(const Fields& vision, const Tower& tower) {
  const Count merge = vision.maybe_count("spatial_merge_size", kFactorRange).value_or(2);
  const Count joined = merge * merge * tower.stream.width;
  tower.add({tower.stream.norm,
             Projector{merge * merge, {joined, joined, width_of(vision, "out_hidden_size")}, true}});
  tower.set_image(kUsualImage, merge, /*fixed=*/false);
}

Transformer qwen2_5_vl(const Fields& config) {
  Transformer model = read_language_model(config, "qwen2_5_vl_text");
  const Fields vision(config.at("vision_config"));
  Tower tower = qwen_tower(vision, model, {});
  tower.mlp.kind = MlpKind::swiglu;
  tower.add({Patches{tower.patch_values}});
  std::vector<Count> full{7, 15, 23, 31};
  if (const Value* listed = vision.find("fullatt_block_indexes")) {
    full.clear();
    for (const Value& layer : read_list(*listed)) full.push_back(read_count(layer, or_zero(kLayerRange)));
  }
  const Count side =
      ceil_div(vision.maybe_count("window_size", kPixelRange).value_or(112), tower.stream.grid.stride);
  for (Count i = 0; i < tower.depth; ++i) {
    Attention attention = tower.attention;
    attention.chunked = std::ranges::count(full, i) == 0;
    if (attention.chunked) attention.window = side * side;
    tower.add({attention, tower.mlp});
  }
  add_qwen_merger(vision, tower);
  return model;
}

Transformer with_qwen3_tower(const Fields& config, std::string_view language_type) {
  Transformer model = read_language_model(config, language_type);
  if (!config.has("vision_config")) return model;
  const Fields vision(config.at("vision_config"));
  const Tower tower = qwen_tower(vision, model, {NormKind::layernorm, true});
  tower.add({Patches{tower.patch_values, true, width_of(vision, "num_position_embeddings", 2304)}});
  tower.add_layers();
  add_qwen_merger(vision, tower);
  return model;
}

Transformer qwen3_5_vl(const Fields& config) { return with_qwen3_tower(config, "qwen3_5_text"); }
Transformer qwen3_5_moe_vl(const Fields& config) { return with_qwen3_tower(config, "qwen3_5_moe_text"); }

// Some of the tower's layers have a merger of their own, whose tokens are added into the first language
// layers.
Transformer with_deep_stack(const Fields& config, std::string_view language_type) {
  Transformer model = with_qwen3_tower(config, language_type);
  model.embedding.tied = flag_of(config, "tie_word_embeddings", false);
  const Value* listed = Fields(config.at("vision_config")).find("deepstack_visual_indexes");
  Block merger = model.front.back();
  auto projector = std::get<Projector>(merger.parts.back());
  projector.norm = merger.stream.value_or(Stream()).norm;
  merger.parts = {projector};
  model.front.insert(model.front.end() - 1, listed != nullptr ? read_list(*listed).size() : 3, merger);
  return model;
}

Transformer qwen3_vl(const Fields& config) { return with_deep_stack(config, "qwen3_vl_text"); }
Transformer qwen3_vl_moe(const Fields& config) { return with_deep_stack(config, "qwen3_vl_moe_text"); }

Transformer kimi_k25(const Fields& config) {
  Transformer model = read_any_language_model(config, "deepseek_v3");
  const Fields vision(config.at("vision_config"));
  Tower tower(vision, model, {NormKind::layernorm, true}, /*class_tokens=*/0);
  tower.attention.rope_theta = kRopeTheta;
  const auto side = [&](const std::string& key) {
    return width_of(vision, key, width_of(vision, "init_" + key, 64));
  };
  tower.add({Patches{tower.patch_values, true, side("pos_emb_height") * side("pos_emb_width")}});
  tower.add_layers();
  const Value* kernel = vision.find("merge_kernel_size");
  const Count merge = kernel != nullptr ? read_image_size(*kernel).height : 2;
  const Count joined = merge * merge * tower.stream.width;
  tower.add({tower.stream.norm, tower.stream.norm,
             Projector{merge * merge, {joined, joined, model.arch.hidden}, true}});
  tower.set_image(kUsualImage, merge, /*fixed=*/false);
  return model;
}

Transformer mistral3(const Fields& config) {
  Transformer model = read_any_language_model(config, "mistral");
  const Fields vision(config.at("vision_config"));
  if (vision.maybe_string("model_type").value_or("pixtral") != "pixtral")
    vision.at("model_type").refuse(msg::model_unknown_tower, msg::model_trace_it);
  Tower tower(vision, model, {}, /*class_tokens=*/0);
  tower.make_like_llama();
  tower.add({Patches{tower.patch_values}, tower.stream.norm});
  tower.add_layers();
  const Count merge = config.maybe_count("spatial_merge_size", kFactorRange).value_or(2);
  const Count width = tower.stream.width;
  const Count hidden = model.arch.hidden;
  tower.add(
      {tower.stream.norm, Projector{merge * merge, {merge * merge * width, width}},
       Projector{
           merge * merge, {width, hidden, hidden}, flag_of(config, "multimodal_projector_bias", false)}});
  tower.set_image(kUsualImage, merge, /*fixed=*/false);
  return model;
}

Transformer internvl(const Fields& config) {
  Transformer model = read_any_language_model(config, "qwen2");
  const Fields vision(config.at("vision_config"));
  const Norm layer_norm{NormKind::layernorm, true};
  const bool is_rms = vision.maybe_string("norm_type") == "rms_norm";
  Tower tower(vision, model, is_rms ? Norm{} : layer_norm, /*class_tokens=*/1);
  tower.attention.qkv_bias = flag_of(vision, "attention_bias", false);
  if (flag_of(vision, "use_qk_norm", false)) {
    if (!is_rms) vision.at("use_qk_norm").refuse(msg::model_key_unsupported, msg::model_trace_it);
    tower.attention.qk_norm = QkNorm::all_heads;
  }
  const ImageSize size = read_image_size(vision.at("image_size"));
  const Count positions =
      flag_of(vision, "use_absolute_position_embeddings", true) ? tower.stream.grid.positions(size) : 0;
  // The class token has a row of its own, as a mask token does.
  tower.add(
      {Patches{tower.patch_values, true, positions + (flag_of(vision, "use_mask_token", false) ? 2 : 1)}});
  const LayerScale scale{tower.stream.width};
  for (Count i = 0; i < tower.depth; ++i) tower.add({tower.attention, scale, tower.mlp, scale});
  if (!flag_of(vision, "use_mean_pooling", true)) tower.add({layer_norm});
  const Count merge = std::llround(1 / config.maybe_number("downsample_ratio", {0.01, 1}).value_or(0.5));
  const Count hidden = model.arch.hidden;
  tower.add({Projector{
      merge * merge, {merge * merge * tower.stream.width, hidden, hidden}, true, true, layer_norm}});
  tower.set_image(size, merge, /*fixed=*/true);
  return model;
}

}  // namespace

Readers vision_readers() {
  return {{"gemma3", gemma3_vl},          {"internvl", internvl},     {"kimi_k25", kimi_k25},
          {"llama4", llama4_vl},          {"mistral3", mistral3},     {"qwen3_vl", qwen3_vl},
          {"qwen3_vl_moe", qwen3_vl_moe}, {"qwen2_5_vl", qwen2_5_vl}, {"qwen3_5", qwen3_5_vl},
          {"qwen3_5_moe", qwen3_5_moe_vl}};
}

}  // namespace meshplan::families
