#include "exec/worker/kernels/fused.hpp"

#include <ATen/Parallel.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/silu_backward.h>
#include <ATen/record_function.h>

#include <algorithm>

#include "exec/worker/kernels/cpu_block.hpp"
#include "exec/worker/kernels/gpu_launch.hpp"

namespace meshplan::worker {
namespace {

static_assert(kRowMultiple == kernels::kPack);

using kernels::Index;
using Operands = std::initializer_list<Tensor>;

// A GPU gets at most this many blocks: four for each multiprocessor of an H100.
constexpr Index kMostGpuBlocks = 528;

// ATen's stand-ins work on fp32 copies of this many rows at a time.
constexpr Count kFallbackRows = 256;

bool is_in_packs(const Tensor& tensor) {
  if (!tensor.defined()) return true;
  const auto is_whole = [](Count elements) { return elements % kernels::kPack == 0; };
  return reinterpret_cast<std::uintptr_t>(tensor.const_data_ptr()) % alignof(kernels::Floats) == 0 &&
         is_whole(tensor.size(-1)) && tensor.stride(-1) == 1 && tensor.numel() > 0;
}

bool has_kernel(OwnKernel which, Operands operands) {
  return kernels_in_use()[which] && std::ranges::all_of(operands, [&](const Tensor& each) {
           return !each.defined() || (each.is_contiguous() && is_in_packs(each) &&
                                      each.scalar_type() == operands.begin()->scalar_type());
         });
}

Index blocks_for(const Tensor& x, Index rows) {
  return std::min<Index>(rows, x.is_cuda() ? kMostGpuBlocks : at::get_num_threads());
}

// It converts to a pointer to any element, which is null for a tensor that is not defined.
struct Address {
  const Tensor& tensor;

  template <class T>
  operator T*() const {  // NOLINT(google-explicit-constructor)
    return tensor.defined() ? static_cast<T*>(tensor.data_ptr()) : nullptr;
  }
};

// `fields` are the kernel's own, in their order. Those that a profiler is told of are the tensors.
template <template <class> class Kernel, class... Fields>
void launch(const char* name, Operands read, Operands written, Index blocks, Index width, Fields... fields) {
  const std::vector<c10::IValue> inputs(read.begin(), read.end());
  RECORD_FUNCTION_WITH_INPUTS_OUTPUTS(name, &inputs,
                                      std::vector<c10::IValue>(written.begin(), written.end()));
  const Tensor& first = *read.begin();
  const auto run = [&](auto kernel) {
    if (first.is_cuda())
      return kernels::launch_on_gpu(name, first.scalar_type(), blocks, width / kernels::kPack, &kernel);
    at::parallel_for(0, blocks, 1, [&](Index block, Index end) {
      for (; block < end; ++block) kernels::run_block(kernel, block, blocks);
    });
  };
  first.scalar_type() == at::kFloat ? run(Kernel<float>{fields...}) : run(Kernel<kernels::Bf16>{fields...});
}

}  // namespace

EnumMap<OwnKernel, bool>& kernels_in_use() {
  static EnumMap<OwnKernel, bool> in_use;
  return in_use;
}

Normed rms_norm(const Tensor& x, const Tensor& residual, const Tensor& scale, double epsilon) {
  const Index width = x.size(-1);
  if (!has_kernel(OwnKernel::norm, {x, residual, scale})) {
    if (residual.defined()) x.add_(residual);
    const Tensor inverse = (x.norm(2, {-1}, true, at::kFloat).square() / real(width) + epsilon).rsqrt();
    return {(x * inverse).mul_(scale).to(x.scalar_type()), inverse};
  }
  const Index rows = x.numel() / width;
  const Normed out{at::empty(x.sizes(), x.options()),
                   at::empty(x.narrow(-1, 0, 1).sizes(), x.options().dtype(at::kFloat))};
  launch<kernels::RmsNorm>("RmsNorm", {x, residual, scale},
                           {out.y, out.inverse, residual.defined() ? x : Tensor()}, blocks_for(x, rows),
                           width, rows, width, Address{x}, Address{residual}, Address{scale}, Address{out.y},
                           Address{out.inverse}, static_cast<float>(epsilon));
  return out;
}

Tensor rms_norm_backward(const Tensor& dy, const Tensor& dresidual, const Tensor& x, const Tensor& inverse,
                         const Tensor& scale, const Tensor& dscale) {
  const Index width = x.size(-1);
  if (!has_kernel(OwnKernel::norm, {x, dy, dresidual, scale})) {
    const Tensor normal = x * inverse;
    Tensor dx = (dy * normal).contiguous();
    if (dscale.defined()) dscale.add_(dx.view({-1, width}).sum(0));
    const Tensor along = dx.mul_(scale).mean(-1, true);
    dx.copy_(dy).mul_(scale).addcmul_(normal, along, -1).mul_(inverse);
    return (dresidual.defined() ? dx.add_(dresidual) : dx).to(x.scalar_type());
  }
  const Index rows = x.numel() / width;
  const Index blocks = blocks_for(x, rows);
  Tensor dx = at::empty(x.sizes(), x.options());
  const Tensor partial = dscale.defined() ? at::zeros({blocks, width}, inverse.options()) : Tensor();
  launch<kernels::RmsNormBackward>("RmsNormBackward", {x, dy, dresidual, scale, inverse}, {dx, partial},
                                   blocks, width, rows, width, Address{x}, Address{dy}, Address{dresidual},
                                   Address{scale}, Address{inverse}, Address{dx}, Address{partial});
  if (dscale.defined()) dscale.add_(partial.sum(0));
  return dx;
}

Tensor swiglu(const Tensor& x) {
  const std::vector<Tensor> in = x.chunk(2, 1);
  if (!has_kernel(OwnKernel::gate, {x}) || !is_in_packs(in[0])) return at::silu(in[0]).mul_(in[1]);
  Tensor y = at::empty(in[0].sizes(), x.options());
  launch<kernels::SwiGlu>("SwiGlu", {x}, {y}, blocks_for(x, y.size(0)), y.size(1), Index{y.size(0)},
                          Index{y.size(1)}, Address{x}, nullptr, Address{y});
  return y;
}

Tensor swiglu_backward(const Tensor& dy, const Tensor& x) {
  Tensor dx = at::empty(x.sizes(), x.options());
  if (has_kernel(OwnKernel::gate, {x, dy})) {
    launch<kernels::SwiGlu>("SwiGlu", {x, dy}, {dx}, blocks_for(x, dy.size(0)), dy.size(1), Index{dy.size(0)},
                            Index{dy.size(1)}, Address{x}, Address{dy}, Address{dx});
    return dx;
  }
  const std::vector<Tensor> in = x.chunk(2, 1);
  std::vector<Tensor> out = dx.chunk(2, 1);
  at::silu_backward_out(out[0], dy, in[0]).mul_(in[1]);
  at::silu_out(out[1], in[0]).mul_(dy);
  return dx;
}

void rotate(const Tensor& x, const Tensor& cos, const Tensor& sin, double direction) {
  // Every stride is a multiple of the size of a head.
  if (has_kernel(OwnKernel::rope, {cos, sin}) && is_in_packs(x)) {
    const Index rows = x.size(0) * x.size(1);
    const Index half = cos.size(-1);
    return launch<kernels::Rope>("Rope", {x, cos, sin}, {x}, blocks_for(x, rows), x.size(2) * half, rows,
                                 Index{x.size(1)}, Index{x.size(2)}, half, Index{x.stride(0)},
                                 Index{x.stride(1)}, Index{x.stride(2)}, Address{x}, Address{cos},
                                 Address{sin}, static_cast<float>(direction));
  }
  const std::vector<Tensor> halves = x.chunk(2, 3);
  const Tensor carried = halves[0] * sin;
  halves[0].mul_(cos).addcmul_(halves[1], sin, -direction);
  halves[1].mul_(cos).add_(carried, direction);
}

Tensor log_sums_of(const Tensor& logits) {
  const Index rows = logits.size(0);
  Tensor sums = at::empty({rows, 1}, logits.options().dtype(at::kFloat));
  if (has_kernel(OwnKernel::loss, {logits})) {
    launch<kernels::LogSums>("LogSums", {logits}, {sums}, blocks_for(logits, rows), logits.size(1), rows,
                             Index{logits.size(1)}, Address{logits}, Address{sums});
    return sums;
  }
  for (Count row = 0; row < rows; row += kFallbackRows)
    sums.slice(0, row, row + kFallbackRows)
        .copy_(logits.slice(0, row, row + kFallbackRows).to(at::kFloat).logsumexp(1, true));
  return sums;
}

void to_softmax_gradient(const Tensor& logits, const Tensor& log_sums, const Tensor& targets,
                         const Tensor& shares) {
  const Index rows = logits.size(0);
  const Index width = logits.size(1);
  if (has_kernel(OwnKernel::loss, {logits})) {
    return launch<kernels::SoftmaxGradient>("SoftmaxGradient", {logits, log_sums, targets, shares}, {logits},
                                            blocks_for(logits, rows), width, rows, width, Address{logits},
                                            Address{log_sums}, Address{targets}, Address{shares});
  }
  for (Count row = 0; row < rows; row += kFallbackRows) {
    const auto rows_of = [&](const Tensor& whole) { return whole.slice(0, row, row + kFallbackRows); };
    const Tensor columns = rows_of(targets).clamp(0, width - 1);
    const Tensor gradient = (rows_of(logits) - rows_of(log_sums)).exp_();
    gradient.scatter_add_(1, columns, -columns.eq(rows_of(targets)).to(at::kFloat));
    rows_of(logits).copy_(gradient.mul_(rows_of(shares)));
  }
}

}  // namespace meshplan::worker
