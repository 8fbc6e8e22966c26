// Language models with a vision tower.
#include <algorithm>
#include <cmath>

#include "model/readers/families/keys.hpp"

namespace meshplan::families {
namespace {

// Assumed for a tower that takes any size, where the job gives none. Qwen's merged patches divide it.
constexpr ImageSize kUsualImage{448, 448};

// Builds a tower's patches and layers. The reader adds its end.
class Tower {
 public:
  Tower(const Fields& config, Transformer& model, const Norm& norm, Count class_tokens)
      : stream{Stream::Kind::tower,
               width_of(config, "hidden_size"),
               {config.count("patch_size", kPixelRange), class_tokens},
               norm},
        attention(plain_attention(stream.width, any_of(config, {"num_attention_heads", "num_heads"}), true)),
        mlp{.kind = MlpKind::gelu, .width = width_of(config, "intermediate_size"), .bias = true},
        depth(read_count(any_of(config, {"num_hidden_layers", "depth"}), kLayerRange)),
        model_(model) {
    attention.causal = false;
    const char* key = config.has("in_channels") ? "in_channels" : "in_chans";
    const Count channels = width_of(config, config.has("num_channels") ? "num_channels" : key, kColours);
    patch_values = channels * stream.grid.stride * stream.grid.stride;
  }

  void add(std::vector<Part> parts) const { model_.front.push_back({std::move(parts), stream}); }
  void add_layers() const {
    for (Count i = 0; i < depth; ++i) add({attention, mlp});
  }
  // `merge` patches along each side make a token.
  void set_image(ImageSize size, Count merge, bool fixed) const {
    model_.arch.vision = {size, {stream.grid.stride * merge}, fixed};
  }

  Stream stream;
  Attention attention;
  Mlp mlp;
  Count depth;
  Count patch_values = 0;

 private:
  Transformer& model_;
};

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

Transformer with_qwen3_5_tower(const Fields& config, std::string_view language_type) {
  Transformer model = read_language_model(config, language_type);
  if (!config.has("vision_config")) return model;
  const Fields vision(config.at("vision_config"));
  const Tower tower = qwen_tower(vision, model, {NormKind::layernorm, true});
  tower.add({Patches{tower.patch_values, true, width_of(vision, "num_position_embeddings", 2304)}});
  tower.add_layers();
  add_qwen_merger(vision, tower);
  return model;
}

Transformer qwen3_5_vl(const Fields& config) { return with_qwen3_5_tower(config, "qwen3_5_text"); }
Transformer qwen3_5_moe_vl(const Fields& config) { return with_qwen3_5_tower(config, "qwen3_5_moe_text"); }

}  // namespace

Readers vision_readers() {
  return {{"gemma3", gemma3_vl},
          {"llama4", llama4_vl},
          {"qwen2_5_vl", qwen2_5_vl},
          {"qwen3_5", qwen3_5_vl},
          {"qwen3_5_moe", qwen3_5_moe_vl}};
}

}  // namespace meshplan::families
