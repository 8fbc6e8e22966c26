// What the readers of vision and audio towers share.
#pragma once

#include "model/readers/families/keys.hpp"

namespace meshplan::families {

// Builds a tower's patches and layers. The reader adds its end.
class Tower {
 public:
  Tower(const Fields& config, Transformer& model, const Norm& norm, Count class_tokens)
      : stream{Stream::Kind::tower,
               read_count(any_of(config, {"hidden_size", "vt_hidden_size"}), kWidthRange),
               {read_image_size(config.at("patch_size")).height, class_tokens},
               norm},
        attention(plain_attention(
            stream.width, any_of(config, {"num_attention_heads", "num_heads", "vt_num_attention_heads"}),
            true)),
        mlp{.kind = MlpKind::gelu,
            .width = read_count(any_of(config, {"intermediate_size", "vt_intermediate_size"}), kWidthRange),
            .bias = true},
        depth(
            read_count(any_of(config, {"num_hidden_layers", "depth", "vt_num_hidden_layers"}), kLayerRange)),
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
  // Its layers are then Llama's: a gated network, rotary positions and no biases.
  void make_like_llama() {
    attention.qkv_bias = attention.out_bias = mlp.bias = false;
    attention.rope_theta = kRopeTheta;
    mlp.kind = MlpKind::swiglu;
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

// The sizes of Google's conformer, which two config classes name differently.
struct Conformer {
  Count mel_bins = 0;
  const Value* channels = nullptr;  // These are those of the convolutions that subsample the frames.
  Count layers = 0;
  Count heads = 0;
  Count kernel = 0;
  Count chunk = 0;
  Count context = 0;  // A chunk also sees this many frames around it.
};

// Adds the subsampling and the layers, and returns the stream at their end.
Stream add_conformer(Transformer& model, Stream stream, const Conformer& conformer);

// Adds timm's mobilenetv5_300m_enc, and returns the stream at its end.
Stream add_mobilenet_v5(Transformer& model, Count outputs);

}  // namespace meshplan::families
