// Counts the kernels that memory bandwidth limits. An access is one read or one write of a whole tensor.
//
// A count that is written as a sum of the kernels below is derived from the composition that it spells out.
// One that is written in figures is assumed, unless its comment derives it. Every size of scratch memory is
// assumed.
#pragma once

#include "model/ops/operation.hpp"

namespace meshplan {

struct KernelCount {
  double accesses = 0;
  Count launches = 1;

  // A loop in Python launches the kernels once for each of its `pieces` of the tensor.
  [[nodiscard]] constexpr Pointwise over(Bytes tensor, Count pieces = 1) const {
    return {accesses * tensor, launches * pieces};
  }
  friend constexpr KernelCount operator+(KernelCount a, KernelCount b) {
    return {a.accesses + b.accesses, a.launches + b.launches};
  }
  friend constexpr KernelCount operator*(Count n, KernelCount a) {
    return {real(n) * a.accesses, n * a.launches};
  }
};

constexpr KernelCount reads_writes(double reads, double writes) { return {reads + writes, 1}; }

// An operand that is broadcast, or that has one value a row, is too small to count.
inline constexpr KernelCount kTinyKernel = reads_writes(0, 0);
inline constexpr KernelCount kFill = reads_writes(0, 1);
inline constexpr KernelCount kReduce = reads_writes(1, 0);
inline constexpr KernelCount kUnary = reads_writes(1, 1);
inline constexpr KernelCount kBinary = reads_writes(2, 1);

inline constexpr Bytes kMaskElement = kByte;  // Dropout's mask is a tensor of bools.
inline constexpr Bytes kIndexElement{8};      // PyTorch's indices are int64.

// The launch is counted even where the tensor is already of that size, and nothing moves.
constexpr Pointwise cast_kernel(Bytes from, Bytes to) { return {from == to ? Bytes() : from + to}; }

// It is the same in both passes: it reads a tensor, writes one, and writes or reads the mask.
constexpr Pointwise dropout_kernel(double elements, Bytes dtype) {
  return {elements * (kUnary.accesses * dtype + kMaskElement)};
}

// An operation on tensors of one size, which is the unit of its memory. Unless it says otherwise, forward
// needs room for its output, and backward for the gradients of its output and its input.
struct Elementwise {
  KernelCount forward;
  KernelCount backward;
  double saved = 0;
  double forward_scratch = 1;
  double backward_scratch = 2;

  [[nodiscard]] Operation over(std::string name, Bytes tensor, Count pieces = 1) const {
    return {.name = std::move(name),
            .forward = {forward.over(tensor, pieces)},
            .backward = {backward.over(tensor, pieces)},
            .saved = saved * tensor,
            .forward_scratch = forward_scratch * tensor,
            .backward_scratch = backward_scratch * tensor / real(pieces),
            .tensor = tensor};
  }
};

// GELU, SiLU or ReLU as one kernel.
inline constexpr Elementwise kActivation{.forward = kUnary, .backward = kBinary, .saved = 1};

// act(a) * b. Backward has a product for each factor, and the activation's own kernel.
constexpr Elementwise eager_gate(double saved) {
  return {.forward = kUnary + kBinary, .backward = 3 * kBinary, .saved = saved, .backward_scratch = 3};
}

// tanh(x / cap) * cap. The tanh saves its result.
inline constexpr Elementwise kSoftcap{
    .forward = 3 * kUnary, .backward = 2 * kUnary + kBinary, .saved = 1, .forward_scratch = 2};

}  // namespace meshplan
