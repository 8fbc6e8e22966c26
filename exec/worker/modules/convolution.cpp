// ResNet's parts. Maps are [images, channels, height, width], stored with channels last.
#include <ATen/ops/convolution.h>
#include <ATen/ops/convolution_backward.h>
#include <ATen/ops/max_pool2d_with_indices.h>
#include <ATen/ops/max_pool2d_with_indices_backward.h>
#include <ATen/ops/native_batch_norm.h>
#include <ATen/ops/native_batch_norm_backward.h>

#include "exec/worker/modules/modules.hpp"

namespace meshplan::worker {
namespace {

// This is PyTorch's default.
constexpr double kBatchNormEpsilon = 1e-5;

// These windows are those of torchvision's ResNet. Each is padded by half its side.
constexpr Count kStemSide = 7;
constexpr Count kStemStride = 2;
constexpr Count kPoolSide = 3;
constexpr Count kPoolStride = 2;
constexpr Count kUnitSide = 3;

class Convolution final : public Module {
 public:
  Convolution(Weight& filters, Count side, Count stride, bool raw)
      : filters_(filters), side_(side), stride_(stride), raw_(raw) {}

  Tensor forward(Tensor x, Tape& tape) override {
    tape.save(x);
    return tape.remember(tape.keeps_next_product(), [&] {
      return std::vector{at::convolution(x, windows(filters_.value), {}, {stride_, stride_},
                                         {side_ / 2, side_ / 2}, {1, 1}, false, {0, 0}, 1)};
    })[0];
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    const auto [dx, dfilters, unused] =
        at::convolution_backward(dy, tape.take<1>()[0], windows(filters_.value), {}, {stride_, stride_},
                                 {side_ / 2, side_ / 2}, {1, 1}, false, {0, 0}, 1, {!raw_, true, false});
    windows(filters_.gradient).add_(dfilters);
    return dx;
  }

 private:
  // A row of the matrix is one filter, with channels last too.
  [[nodiscard]] Tensor windows(const Tensor& matrix) const {
    return matrix.view({matrix.size(0), side_, side_, -1}).permute({0, 3, 1, 2});
  }

  Weight& filters_;
  Count side_;
  Count stride_;
  bool raw_;
};

// It uses the statistics of one rank's micro-batch, as under PyTorch's DDP. Nothing is ever evaluated, so it
// keeps no running ones.
class BatchNorm final : public Module {
 public:
  BatchNorm(Weight& scale, Weight& bias) : scale_(scale), bias_(bias) {}

  Tensor forward(Tensor x, Tape& tape) override {
    const auto [y, mean, inverse] =
        at::native_batch_norm(x, scale_.value, bias_.value, {}, {}, true, 0, kBatchNormEpsilon);
    tape.save(x, mean, inverse);
    return y;
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    const auto [x, mean, inverse] = tape.take<3>();
    const auto [dx, dscale, dbias] = at::native_batch_norm_backward(
        dy, x, scale_.value, {}, {}, mean, inverse, true, kBatchNormEpsilon, {true, true, true});
    scale_.gradient.add_(dscale);
    bias_.gradient.add_(dbias);
    return dx;
  }

 private:
  Weight& scale_;
  Weight& bias_;
};

class MaxPool final : public Module {
 public:
  Tensor forward(Tensor x, Tape& tape) override {
    const auto [y, indices] = at::max_pool2d_with_indices(x, kPoolSide, kPoolStride, kPoolSide / 2);
    tape.save(x, indices);
    return y;
  }

  Tensor backward(Tensor dy, Tape& tape) override {
    const auto [x, indices] = tape.take<2>();
    return at::max_pool2d_with_indices_backward(dy, x, kPoolSide, kPoolStride, kPoolSide / 2, /*dilation=*/1,
                                                /*ceil_mode=*/false, indices);
  }
};

class MeanPool final : public Module {
 public:
  Tensor forward(Tensor x, Tape& /*tape*/) override {
    sizes_ = x.sizes().vec();
    return x.mean({2, 3});
  }

  Tensor backward(Tensor dy, Tape& /*tape*/) override {
    const Tensor each = dy / (sizes_[2] * sizes_[3]);
    return each.unsqueeze(2).unsqueeze(3).expand(sizes_).contiguous(at::MemoryFormat::ChannelsLast);
  }

 private:
  std::vector<Count> sizes_;  // They are the same in every micro-batch.
};

struct Window {
  Count side = 1;
  Count stride = 1;
  bool raw = false;  // Its input is the image, which needs no gradient.
};

ModulePtr normed_convolution(const Builder& builder, const char* filters, const char* norm, Window window) {
  return chain_of(
      std::make_unique<Convolution>(*builder.find(filters, Role::matrix), window.side, window.stride,
                                    window.raw),
      std::make_unique<BatchNorm>(*builder.find(norm, Role::scale), *builder.find(norm, Role::bias)));
}

}  // namespace

ModulePtr make_stem(const Builder& builder) {
  return chain_of(normed_convolution(builder, "conv", "norm", {kStemSide, kStemStride, true}), make_relu(),
                  std::make_unique<MaxPool>());
}

ModulePtr make_unit(const Builder& builder, const ResidualUnit& unit) {
  ModulePtr branch = chain_of(normed_convolution(builder, "conv1", "norm1", {}), make_relu(),
                              normed_convolution(builder, "conv2", "norm2", {kUnitSide, unit.stride}),
                              make_relu(), normed_convolution(builder, "conv3", "norm3", {}));
  ModulePtr shortcut = builder.find("shortcut", Role::matrix) != nullptr
                           ? normed_convolution(builder, "shortcut", "shortcut_norm", {1, unit.stride})
                           : chain({});
  return chain_of(residual(std::move(branch), std::move(shortcut)), make_relu());
}

ModulePtr make_mean_pool() { return std::make_unique<MeanPool>(); }

}  // namespace meshplan::worker
