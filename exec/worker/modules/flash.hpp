// The kernels behind SDPA, called directly because a context ring needs their log-sums. Tensors are
// [batch, tokens, heads, head_dim], and log-sums [batch, tokens, heads, 1].
#pragma once

#include "exec/worker/runtime/tensor.hpp"

namespace meshplan::worker {

struct Qkv {
  Tensor q;
  Tensor k;
  Tensor v;
};

struct Attended {
  Tensor out;
  Tensor log_sums;
};

Attended flash(const Qkv& in, bool causal);

// `result` may be that of attention over more keys than these.
Qkv flash_backward(const Tensor& dout, const Qkv& in, const Attended& result, bool causal);

// Keys or values with each head repeated `times`, and the gradient of that.
Tensor repeat_heads(const Tensor& x, Count times);
Tensor fold_heads(const Tensor& dx, Count times);

}  // namespace meshplan::worker
