// Convolutional networks. cuDNN runs a convolution as a matrix product whose rows are the output's positions.
#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

constexpr Count kColours = 3;
// In each of RetinaNet's two heads, before its last (Lin et al., 2017).
constexpr int kHeadLayers = 4;
constexpr int kPyramidLevels = 5;
constexpr Count kBoxCorners = 4;
// torchvision's focal loss is a formula, and saves this many fp32 tensors the size of the logits.
constexpr double kFocalSaves = 9;

// A feature map over all images of the micro-batch. Where layers are shared, the maps of `levels` together.
struct Map {
  double positions = 0;
  Count channels = 0;
  Count levels = 1;
};

class Network {
 public:
  Network(Operations& operations, const OpContext& context) : operations_(operations), context_(context) {}

  [[nodiscard]] double positions(Count stride) const {
    return context_.sequences * real(Grid{stride}.positions(context_.batch.image));
  }
  [[nodiscard]] Bytes bytes(const Map& map) const {
    return map.positions * real(map.channels) * context_.storage.activation;
  }

  // An input that is not `saved` is the image, which needs no gradient.
  void convolve(std::string_view name, const Map& in, const Map& out, Count kernel, bool bias,
                bool saved = true) {
    const Storage& storage = context_.storage;
    const Parameter matrix{.module = name, .rows = out.channels, .columns = in.channels * kernel * kernel};
    const Bytes weights = matrix.elements() * storage.activation;
    const double window = real(kernel * kernel);
    const auto product = [&](double m, double n, double k) {
      // Windows overlap, so each input is read once, not once for each window that holds it.
      return Gemm{.m = m,
                  .n = n,
                  .k = k,
                  .dtype = working_dtype(context_.precision),
                  .batch = real(out.levels),
                  .launches = out.levels,
                  .traffic = (bytes(in) + bytes(out)) / real(out.levels) + weights};
    };
    const double rows = out.positions / real(out.levels);
    Operation operation{.name = name,
                        .kind = OperationKind::linear,
                        .parameters = {matrix},
                        .forward = {product(rows, real(out.channels), real(in.channels) * window)},
                        .backward = {product(real(out.channels), real(in.channels) * window, rows)},
                        .saved = saved ? Bytes() : bytes(in),
                        .output = bytes(out),
                        .forward_scratch = bytes(out),
                        .backward_scratch = bytes(in) + bytes(out)};
    if (saved) operation.backward.emplace_back(product(rows, real(in.channels), real(out.channels) * window));
    if (bias) {
      operation.parameters.push_back({.module = name, .role = Role::bias, .rows = out.channels});
      operation.forward.emplace_back(Pointwise{2 * bytes(out), out.levels});
      operation.backward.emplace_back(Pointwise{bytes(out), out.levels});
    }
    if (storage.casts_weights) {
      const Pointwise cast{matrix.elements() * (kFp32 + storage.activation)};
      operation.forward.emplace_back(cast);
      operation.backward.emplace_back(cast);
      operation.saved += weights;
    }
    if (!context_.fused && context_.precision != Precision::fp32) {
      // Tensor cores want channels last, so cuDNN transposes both maps around each product.
      const Bytes both = bytes(in) + bytes(out);
      operation.forward.emplace_back(Pointwise{2 * both, 2 * out.levels});
      operation.backward.emplace_back(Pointwise{4 * both, 4 * out.levels});
      operation.forward_scratch += both;
      operation.backward_scratch += both;
    }
    operations_.push_back(std::move(operation));
  }

  // Each pass reads its inputs twice: once for the statistics, and once to apply them.
  void batch_norm(std::string_view name, const Map& map) {
    operations_.push_back({.name = name,
                           .parameters = {{.module = name, .role = Role::scale, .rows = map.channels},
                                          {.module = name, .role = Role::bias, .rows = map.channels}},
                           .forward = {Pointwise{3 * bytes(map), 3}},
                           .backward = {Pointwise{5 * bytes(map), 2}},
                           .saved = bytes(map),
                           .forward_scratch = bytes(map),
                           .backward_scratch = 2 * bytes(map)});
  }

  // In place. What it saves is also the next convolution's input.
  void relu(const Map& map) { pointwise("relu", map, 2, 3, bytes(map)); }
  void sum(const Map& map) { pointwise("sum", map, 3, 0, {}); }

  // `forward` and `backward` count passes over the map.
  void pointwise(std::string_view name, const Map& map, double forward, double backward, Bytes saved) {
    operations_.push_back({.name = name,
                           .forward = {Pointwise{forward * bytes(map), map.levels}},
                           .backward = {Pointwise{backward * bytes(map), backward > 0 ? map.levels : 0}},
                           .saved = saved,
                           .backward_scratch = 2 * bytes(map)});
  }

 private:
  Operations& operations_;
  const OpContext& context_;
};

// Anchors are matched and scored image by image, with the host reading counts on the way.
Operation detection_loss(const OpContext& context, double logits) {
  const Bytes narrow = logits * context.storage.activation;
  const Bytes wide = logits * kFp32;
  const auto images = static_cast<Count>(context.sequences);
  return {.name = "loss",
          .kind = OperationKind::loss,
          .forward = {Pointwise{6 * narrow, 20}, HostSync{}, Pointwise{4 * kFocalSaves * wide, 100 * images}},
          .backward = {Pointwise{6 * narrow + 4 * kFocalSaves * wide, 40 * images}},
          .saved = kFocalSaves * wide,
          .forward_scratch = 2 * narrow,
          .backward_scratch = 2 * narrow + 3 * wide / context.sequences};
}

}  // namespace

void add_part(Operations& operations, const OpContext& context, const Stem& stem) {
  Network network(operations, context);
  const Map half{network.positions(2), stem.channels};
  const Map quarter{network.positions(4), stem.channels};
  network.convolve("conv", {network.positions(1), kColours}, half, 7, false, false);
  network.batch_norm("norm", half);
  network.relu(half);
  // Pooling saves the index of each maximum.
  const Bytes indices = quarter.positions * real(quarter.channels) * 8 * kByte;
  const Bytes pooled = network.bytes(quarter) + indices;
  const double passes = 1 + pooled / network.bytes(half);
  network.pointwise("pool", half, passes, passes + 1, pooled);
}

void add_part(Operations& operations, const OpContext& context, const ResidualUnit& block) {
  Network network(operations, context);
  const Map in{network.positions(context.grid.stride), context.hidden};
  const Map narrow{in.positions, block.width};
  const Map strided{network.positions(context.grid.stride * block.stride), block.width};
  const Map out{strided.positions, block.width * ResidualUnit::kExpansion};
  network.convolve("conv1", in, narrow, 1, false);
  network.batch_norm("norm1", narrow);
  network.relu(narrow);
  network.convolve("conv2", narrow, strided, 3, false);
  network.batch_norm("norm2", strided);
  network.relu(strided);
  network.convolve("conv3", strided, out, 1, false);
  network.batch_norm("norm3", out);
  if (block.stride > 1 || in.channels != out.channels) {
    network.convolve("shortcut", in, out, 1, false);
    network.batch_norm("shortcut_norm", out);
  }
  network.sum(out);
  network.relu(out);
  // The gradients of the two paths meet.
  operations.front().backward.emplace_back(Pointwise{3 * network.bytes(in)});
}

void add_part(Operations& operations, const OpContext& context, const Pyramid& pyramid) {
  Network network(operations, context);
  const Count top = context.grid.stride;
  Map all{0, pyramid.channels, kPyramidLevels};
  for (const Count finer : {1, 2, 4}) {
    const Map level{network.positions(top / finer), pyramid.channels};
    network.convolve("lateral", {level.positions, context.hidden / finer}, level, 1, true);
    network.pointwise("top_down", level, 4, 2, network.bytes(level));
    network.convolve("level", level, level, 3, true);
    all.positions += level.positions;
  }
  for (const Count coarser : {2, 4}) {
    const Map level{network.positions(top * coarser), pyramid.channels};
    network.convolve("level", {network.positions(top * coarser / 2), pyramid.channels}, level, 3, true);
    all.positions += level.positions;
  }
  operations.back().saved += network.bytes(all);
  for (const Count outputs : {pyramid.classes, kBoxCorners}) {
    for (int i = 0; i < kHeadLayers; ++i) {
      network.convolve("head", all, all, 3, true);
      network.relu(all);
    }
    network.convolve("output", all, {all.positions, pyramid.anchors * outputs, kPyramidLevels}, 3, true);
  }
  operations.push_back(detection_loss(context, all.positions * real(pyramid.anchors * pyramid.classes)));
}

}  // namespace meshplan
