#include "model/readers/families/towers.hpp"

#include <utility>

namespace meshplan::families {
namespace {

constexpr Count kWindow3 = Count{3} * 3;
constexpr Count kWindow5 = Count{5} * 5;
constexpr Norm kMapNorm{.upcasts = false};

// Builds MobileNetV5's blocks, each on the feature map that the one before left.
class MobileNet {
 public:
  explicit MobileNet(Transformer& model) : model_(model) {}

  void add_stem(Count channels) {
    begin();
    convolve(channels, {.taps = kWindow3, .bias = true, .activated = true, .raw = true}, /*stride=*/2);
  }

  void add_edge_residual(Count channels, Count stride) {
    begin();
    convolve(4 * channels_, {.taps = kWindow3, .activated = true}, stride);
    convolve(channels, {});
  }

  // Only a block that halves the map has a depthwise convolution in its middle.
  void add_inverted(Count channels, Count first_taps, Count expansion, bool halves = false) {
    begin();
    if (first_taps > 0) convolve(channels_, {.taps = first_taps, .depthwise = true});
    convolve(expansion * channels_, {.activated = true});
    if (halves) convolve(channels_, {.taps = kWindow5, .depthwise = true, .activated = true}, /*stride=*/2);
    convolve(channels, {});
    model_.front.back().parts.emplace_back(LayerScale{channels});
  }

  void add_attention_pairs(Count count, const MapAttention& attention) {
    for (Count i = 0; i < count; ++i) {
      begin();
      model_.front.back().parts = {attention, LayerScale{channels_}};
      add_inverted(channels_, 0, 2);
    }
  }

  // The last two stages' maps are joined at the finer one's size, mixed, and pooled.
  Stream add_fusion(Count finer_channels, Count outputs, Count pooled_stride) {
    stride_ /= 2;
    channels_ += finer_channels;
    begin();
    convolve(2 * channels_, {.activated = true});
    convolve(outputs, {});
    stride_ = pooled_stride;
    begin();
    model_.front.back().parts = {kMapNorm};
    return model_.front.back().stream.value_or(Stream());
  }

 private:
  void begin() { model_.front.push_back({{}, Stream{Stream::Kind::tower, channels_, {stride_}, kMapNorm}}); }

  void convolve(Count channels, ConvLayer conv, Count stride = 1) {
    Block& block = model_.front.back();
    stride_ *= stride;
    const double coarser = real(stride_ / block.stream.value_or(Stream()).grid.stride);
    conv.inputs = std::exchange(channels_, channels);
    conv.outputs = channels;
    conv.positions = 1 / (coarser * coarser);
    conv.shrink = stride * stride;
    conv.normed = true;
    block.parts.emplace_back(conv);
  }

  Transformer& model_;
  Count channels_ = kColours;
  Count stride_ = 1;
};

}  // namespace

// The sizes are those of `_gen_mobilenet_v5` in timm 1.0.32.
Stream add_mobilenet_v5(Transformer& model, Count outputs) {
  MobileNet net(model);
  net.add_stem(64);
  for (const Count stride : {2, 1, 1}) net.add_edge_residual(128, stride);
  net.add_inverted(256, kWindow3, 6, /*halves=*/true);
  for (const Count taps : {kWindow5, kWindow3, kWindow5, kWindow3}) net.add_inverted(256, taps, 4);
  net.add_inverted(640, kWindow5, 6, /*halves=*/true);
  for (int i = 0; i < 7; ++i) net.add_inverted(640, kWindow5, 4);
  net.add_inverted(640, 0, 1);
  net.add_attention_pairs(14, {.heads = 12, .head_dim = 64, .key_stride = 2});
  net.add_inverted(1280, kWindow5, 6, /*halves=*/true);
  net.add_attention_pairs(19, {.heads = 16, .head_dim = 96});
  return net.add_fusion(640, outputs, /*pooled_stride=*/48);
}

Stream add_conformer(Transformer& model, Stream stream, const Conformer& conformer) {
  const std::span<const Value> channels = read_list(*conformer.channels);
  if (channels.size() != 2)
    conformer.channels->refuse(msg::shape_entry_count(std::ssize(channels)), msg::shape_give_count(2));
  // Two convolutions each halve both the frames and the mel bins.
  const Count first = read_count(channels.front(), kWidthRange);
  const Count second = read_count(channels.back(), kWidthRange);
  const Count bins = ceil_div(conformer.mel_bins, 4);
  stream.grid.stride = 4;
  ConvLayer halve{1, first, kWindow3, real(4 * bins), 4};
  halve.normed = halve.activated = halve.raw = true;
  ConvLayer again{first, second, kWindow3, real(bins), 4};
  again.normed = again.activated = true;
  Stream start = stream;
  start.norm = {NormKind::layernorm};
  model.front.push_back({{halve, again, Projector{1, {bins * second, stream.width}}}, start});

  const Mlp mlp{.kind = MlpKind::gelu, .width = 4 * stream.width, .norms = Norms::both};
  const BlockAttention attention{conformer.heads, conformer.chunk, conformer.chunk + conformer.context};
  const GatedConv conv{GatedConv::Kind::conformer, conformer.kernel};
  Stream inside = stream;
  inside.norm.clamped = true;
  model.front.insert(model.front.end(), conformer.layers, {{mlp, attention, conv, mlp, inside.norm}, inside});
  return stream;
}

}  // namespace meshplan::families
