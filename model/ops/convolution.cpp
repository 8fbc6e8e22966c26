// Convolutional networks. cuDNN runs a convolution as a matrix product whose rows are the output's positions.
#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

constexpr Count k1x1 = 1;
constexpr Count k3x3 = 3;
constexpr Count k7x7 = 7;
// Each pass of batch norm reads its inputs twice: once for the statistics, and once to apply them.
constexpr Elementwise kBatchNorm{
    .forward = kReduce + kTinyKernel + kUnary, .backward = reads_writes(2, 0) + kBinary, .saved = 1};
// RetinaNet has five levels, and four layers before the last in each of its two heads (Lin et al., 2017).
constexpr Count kPyramidLevels = 5;
constexpr int kHeadLayers = 4;
constexpr Count kBoxCorners = 4;
// Assumed: the upsampling and the sum that join two levels.
constexpr KernelCount kTopDown{.accesses = 4};
// Assumed: the logits of all levels are permuted and joined, with two tensors of them live.
constexpr KernelCount kJoinLevels{.accesses = 6, .launches = 20};
constexpr double kJoinLevelsScratch = 2;
// torchvision's focal loss is a formula, and saves this many fp32 tensors the size of the logits.
constexpr double kFocalSaves = 9;
// Assumed: each pass accesses each of those four times. The launches and the scratch are for each image.
constexpr Elementwise kFocalLoss{.forward = {.accesses = 4 * kFocalSaves, .launches = 100},
                                 .backward = {.accesses = 4 * kFocalSaves, .launches = 40},
                                 .backward_scratch = 3};

// It covers all images of the micro-batch. Where layers are shared, it is the maps of `levels` together.
struct FeatureMap {
  double positions = 0;
  Count channels = 0;
  Count levels = 1;
};

class ConvBuilder {
 public:
  ConvBuilder(Operations& operations, const OpContext& context, bool bias)
      : operations_(operations), context_(context), bias_(bias) {}

  [[nodiscard]] double positions(Count stride) const {
    return context_.sequences * real(Grid{stride}.positions(context_.batch.image));
  }
  [[nodiscard]] Bytes bytes(const FeatureMap& map) const {
    return map.positions * real(map.channels) * context_.storage.activation;
  }

  // Any input but the image has been saved by the operation before, and needs a gradient.
  void convolve(const std::string& name, const FeatureMap& in, const FeatureMap& out, Count kernel,
                bool is_image = false) {
    const Storage& storage = context_.storage;
    const Parameter matrix{.module = name, .rows = out.channels, .columns = in.channels * kernel * kernel};
    const Bytes weights = matrix.elements() * storage.activation;
    const Bytes both = bytes(in) + bytes(out);
    const double window = real(kernel * kernel);
    const auto product = [&](double m, double n, double k) {
      // Windows overlap, so each input is read once, not once for each window that holds it.
      return Gemm{.m = m,
                  .n = n,
                  .k = k,
                  .dtype = working_dtype(context_.precision),
                  .batch = real(out.levels),
                  .launches = out.levels,
                  .traffic = both / real(out.levels) + weights};
    };
    const double rows = out.positions / real(out.levels);
    Operation operation{.name = name,
                        .kind = OperationKind::linear,
                        .parameters = {matrix},
                        .forward = {product(rows, real(out.channels), real(in.channels) * window)},
                        .backward = {product(real(out.channels), real(in.channels) * window, rows)},
                        .saved = is_image ? bytes(in) : Bytes(),
                        .output = bytes(out),
                        .forward_scratch = bytes(out),
                        .backward_scratch = both};
    if (!is_image)
      operation.backward.emplace_back(product(rows, real(in.channels), real(out.channels) * window));
    if (bias_) {
      operation.parameters.push_back({.module = name, .role = Role::bias, .rows = out.channels});
      operation.forward.emplace_back(kUnary.over(bytes(out), out.levels));
      operation.backward.emplace_back(kReduce.over(bytes(out), out.levels));
    }
    if (storage.casts_weights) {
      const Pointwise cast{matrix.elements() * (kFp32 + storage.activation)};
      operation.forward.emplace_back(cast);
      operation.backward.emplace_back(cast);
      operation.saved += weights;
    }
    if (!context_.fused && context_.precision != Precision::fp32) {
      // Tensor cores want channels last, so cuDNN transposes both maps around each product.
      const Pointwise transposes = kUnary.over(bytes(in), out.levels) + kUnary.over(bytes(out), out.levels);
      operation.forward.emplace_back(transposes);
      operation.backward.emplace_back(transposes + transposes);
      operation.forward_scratch += both;
      operation.backward_scratch += both;
    }
    operations_.push_back(std::move(operation));
  }

  void batch_norm(const std::string& name, const FeatureMap& map) {
    operations_.push_back(kBatchNorm.over(name, bytes(map)));
    operations_.back().parameters = {{name, Role::scale, map.channels}, {name, Role::bias, map.channels}};
  }

  // What it saves is also the next convolution's input.
  void relu(const FeatureMap& map) { in_place("relu", map, kUnary, kBinary, bytes(map)); }

  void in_place(std::string name, const FeatureMap& map, KernelCount forward, KernelCount backward,
                Bytes saved) {
    operations_.push_back({.name = std::move(name),
                           .forward = {forward.over(bytes(map), map.levels)},
                           .backward = {backward.over(bytes(map), map.levels)},
                           .saved = saved,
                           .backward_scratch = kActivation.backward_scratch * bytes(map)});
  }

 private:
  Operations& operations_;
  const OpContext& context_;
  bool bias_;
};

// Anchors are matched and scored image by image, with the host reading counts on the way.
Operation detection_loss(const OpContext& context, double logits) {
  const Bytes narrow = logits * context.storage.activation;
  const Bytes wide = logits * kFp32;
  const auto images = static_cast<Count>(context.sequences);
  Pointwise backward = kFocalLoss.backward.over(wide, images);
  backward.traffic += kJoinLevels.accesses * narrow;
  return {.name = "loss",
          .kind = OperationKind::loss,
          .forward = {kJoinLevels.over(narrow), HostSync{}, kFocalLoss.forward.over(wide, images)},
          .backward = {backward},
          .saved = kFocalSaves * wide,
          .forward_scratch = kJoinLevelsScratch * narrow,
          .backward_scratch =
              kJoinLevelsScratch * narrow + kFocalLoss.backward_scratch * wide / context.sequences};
}

}  // namespace

void add_part(Operations& operations, const OpContext& context, const Stem& stem) {
  ConvBuilder net(operations, context, /*bias=*/false);
  const FeatureMap half{net.positions(Stem::kStride / 2), stem.channels};
  const FeatureMap quarter{net.positions(Stem::kStride), stem.channels};
  net.convolve("conv", {net.positions(1), kColours}, half, k7x7, /*is_image=*/true);
  net.batch_norm("norm", half);
  net.relu(half);
  // Pooling saves its output and the index of each maximum. Backward zeroes the gradient before it writes it.
  const Bytes pooled = net.bytes(quarter) + quarter.positions * real(quarter.channels) * kIndexElement;
  const double output = pooled / net.bytes(half);
  net.in_place("pool", half, reads_writes(1, output), reads_writes(output, 2), pooled);
}

void add_part(Operations& operations, const OpContext& context, const ResidualUnit& unit) {
  ConvBuilder net(operations, context, /*bias=*/false);
  const FeatureMap in{net.positions(context.grid.stride), context.hidden};
  const FeatureMap narrow{in.positions, unit.width};
  const FeatureMap strided{net.positions(context.grid.stride * unit.stride), unit.width};
  const FeatureMap out{strided.positions, unit.width * ResidualUnit::kExpansion};
  net.convolve("conv1", in, narrow, k1x1);
  net.batch_norm("norm1", narrow);
  net.relu(narrow);
  net.convolve("conv2", narrow, strided, k3x3);
  net.batch_norm("norm2", strided);
  net.relu(strided);
  net.convolve("conv3", strided, out, k1x1);
  net.batch_norm("norm3", out);
  if (unit.stride > 1 || in.channels != out.channels) {
    net.convolve("shortcut", in, out, k1x1);
    net.batch_norm("shortcut_norm", out);
  }
  net.in_place("sum", out, kBinary, {.launches = 0}, {});
  net.relu(out);
  // The gradients of the two paths meet.
  operations.front().backward.emplace_back(kBinary.over(net.bytes(in)));
}

void add_part(Operations& operations, const OpContext& context, const Pyramid& pyramid) {
  ConvBuilder net(operations, context, /*bias=*/true);
  const Count top = context.grid.stride;
  FeatureMap all{0, pyramid.channels, kPyramidLevels};
  // Three levels come from the ResNet's last stages, and two lie above them. Each halves the one below.
  for (const Count finer : {1, 2, 4}) {
    const FeatureMap level{net.positions(top / finer), pyramid.channels};
    net.convolve("lateral", {level.positions, context.hidden / finer}, level, k1x1);
    net.in_place("top_down", level, kTopDown, kUnary, net.bytes(level));
    net.convolve("level", level, level, k3x3);
    all.positions += level.positions;
  }
  for (const Count coarser : {2, 4}) {
    const FeatureMap level{net.positions(top * coarser), pyramid.channels};
    net.convolve("level", {net.positions(top * coarser / 2), pyramid.channels}, level, k3x3);
    all.positions += level.positions;
  }
  operations.back().saved += net.bytes(all);
  for (const Count outputs : {pyramid.classes, kBoxCorners}) {
    for (int i = 0; i < kHeadLayers; ++i) {
      net.convolve("head", all, all, k3x3);
      net.relu(all);
    }
    net.convolve("output", all, {all.positions, pyramid.anchors * outputs, kPyramidLevels}, k3x3);
  }
  operations.push_back(detection_loss(context, all.positions * real(pyramid.anchors * pyramid.classes)));
}

}  // namespace meshplan
