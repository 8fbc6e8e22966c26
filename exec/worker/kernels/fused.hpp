// The operations for which the worker has kernels of its own. ATen does the work where a kernel is turned
// off, or where a tensor is not laid out in whole, aligned packs.
#pragma once

#include "base/enums.hpp"
#include "exec/worker/runtime/tensor.hpp"

namespace meshplan::worker {

// The kernels take rows whose length is a multiple of this. ATen does the work on others.
inline constexpr Count kRowMultiple = 8;

enum class OwnKernel : std::uint8_t { norm, gate, rope, loss };
constexpr auto enum_names(OwnKernel /*tag*/) { return names("norm", "gate", "rope", "loss"); }

// All are off until they have been checked.
EnumMap<OwnKernel, bool>& kernels_in_use();

struct Normed {
  Tensor y;
  Tensor inverse;  // Each row has the reciprocal of its root mean square, in fp32.
};

// A `residual` that is defined is first added to x, in place.
Normed rms_norm(const Tensor& x, const Tensor& residual, const Tensor& scale, double epsilon);

// Returns x's gradient plus any `dresidual`. It adds the scale's to `dscale`, if that is defined.
Tensor rms_norm_backward(const Tensor& dy, const Tensor& dresidual, const Tensor& x, const Tensor& inverse,
                         const Tensor& scale, const Tensor& dscale);

// A row of x is the gate and then the up projection.
Tensor swiglu(const Tensor& x);
Tensor swiglu_backward(const Tensor& dy, const Tensor& x);

// x is [sequences, tokens, heads, head size] in any strides, and the tables are [tokens, 1, half a head]. It
// works in place, and the gradient is rotated back with a direction of -1.
void rotate(const Tensor& x, const Tensor& cos, const Tensor& sin, double direction);

// These two are the cross-entropy. All but the logits have one column. The second overwrites the logits with
// their gradient, and a target outside their columns counts for nothing.
Tensor log_sums_of(const Tensor& logits);
void to_softmax_gradient(const Tensor& logits, const Tensor& log_sums, const Tensor& targets,
                         const Tensor& shares);

}  // namespace meshplan::worker
