#include "exec/worker/modules/flash.hpp"

#include <ATen/ops/_scaled_dot_product_efficient_attention.h>
#include <ATen/ops/_scaled_dot_product_efficient_attention_backward.h>
#include <ATen/ops/_scaled_dot_product_flash_attention.h>
#include <ATen/ops/_scaled_dot_product_flash_attention_backward.h>
#include <ATen/ops/_scaled_dot_product_flash_attention_for_cpu.h>
#include <ATen/ops/_scaled_dot_product_flash_attention_for_cpu_backward.h>
#include <ATen/ops/constant_pad_nd.h>

namespace meshplan::worker {
namespace {

// The memory-efficient kernel pads its log-sums to a multiple of this many queries.
constexpr Count kLogSumPadding = 32;

// The kernels take heads before tokens, in any strides.
Tensor swapped(const Tensor& x) { return x.transpose(1, 2); }

// CUDA's flash kernel has no fp32. The memory-efficient one does, but wants a key head for each query head.
bool needs_efficient(const Tensor& q) { return q.is_cuda() && q.scalar_type() == at::kFloat; }

Count sharing(const Qkv& in) { return needs_efficient(in.q) ? in.q.size(2) / in.k.size(2) : 1; }

Qkv operands(const Qkv& in) {
  return {swapped(in.q), swapped(repeat_heads(in.k, sharing(in))), swapped(repeat_heads(in.v, sharing(in)))};
}

template <class Results>
Attended attended(const Results& results, Count queries) {
  return {swapped(std::get<0>(results)), swapped(std::get<1>(results).narrow(2, 0, queries)).unsqueeze(3)};
}

template <class Results>
Qkv gradients(const Results& results, Count times) {
  return {swapped(std::get<0>(results)), fold_heads(swapped(std::get<1>(results)), times),
          fold_heads(swapped(std::get<2>(results)), times)};
}

}  // namespace

Tensor repeat_heads(const Tensor& x, Count times) { return times == 1 ? x : x.repeat_interleave(times, 2); }

Tensor fold_heads(const Tensor& dx, Count times) {
  return times == 1 ? dx : dx.unflatten(2, {-1, times}).sum(3);
}

Attended flash(const Qkv& in, bool causal) {
  const auto [q, k, v] = operands(in);
  const Count queries = q.size(2);
  if (q.is_cpu())
    return attended(at::_scaled_dot_product_flash_attention_for_cpu(q, k, v, 0, causal), queries);
  if (needs_efficient(q))
    return attended(at::_scaled_dot_product_efficient_attention(q, k, v, {}, true, 0, causal), queries);
  return attended(at::_scaled_dot_product_flash_attention(q, k, v, 0.0, causal), queries);
}

Qkv flash_backward(const Tensor& dout, const Qkv& in, const Attended& result, bool causal) {
  const auto [q, k, v] = operands(in);
  const Tensor out = swapped(result.out.contiguous());
  const Tensor dy = swapped(dout.contiguous());
  const Tensor log_sums = swapped(result.log_sums.squeeze(3));
  if (q.is_cpu()) {
    return gradients(
        at::_scaled_dot_product_flash_attention_for_cpu_backward(dy, q, k, v, out, log_sums, 0, causal), 1);
  }
  // Without dropout, the generator's state is never read.
  if (needs_efficient(q)) {
    const Count padding = ceil_div(q.size(2), kLogSumPadding) * kLogSumPadding - q.size(2);
    const Tensor padded = at::constant_pad_nd(log_sums, {0, padding}, INFINITY).contiguous();
    const Tensor unused = at::empty({}, at::kLong);
    return gradients(
        at::_scaled_dot_product_efficient_attention_backward(dy, q, k, v, Tensor(), out, padded, unused,
                                                             unused, 0, {true, true, true, false}, causal),
        sharing(in));
  }
  const Tensor unused = at::empty({2}, q.options().dtype(at::kUInt64));
  return gradients(at::_scaled_dot_product_flash_attention_backward(dy, q, k, v, out, log_sums.contiguous(),
                                                                    Tensor(), Tensor(), q.size(2), k.size(2),
                                                                    0, causal, unused, unused),
                   1);
}

}  // namespace meshplan::worker
