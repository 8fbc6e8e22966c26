// LibTorch's narrow headers. torch/torch.h would take five times as long to compile.
#pragma once

#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>

#include "base/units.hpp"

namespace meshplan::worker {

using at::Tensor;

// The worker's 16-bit type is bf16.
inline at::ScalarType dtype_of(Bytes size) { return size == 2 * kByte ? at::kBFloat16 : at::kFloat; }

// Piece `index` of `count` equal ones along the first dimension.
inline Tensor piece(const Tensor& whole, Count index, Count count) {
  const Count rows = whole.size(0) / count;
  return whole.narrow(0, index * rows, rows);
}

inline std::vector<Count> as_counts(const Tensor& counts) {
  const Tensor host = counts.cpu().contiguous();
  return {host.const_data_ptr<Count>(), host.const_data_ptr<Count>() + host.numel()};
}

}  // namespace meshplan::worker
