// Kernels and collectives timed on their own, by the worker or by another benchmark.
#pragma once

#include <string>
#include <variant>

#include "model/ops/operation.hpp"

namespace meshplan {

// The host's time to issue kernels that have almost nothing to do.
struct Launches {
  Count count = 1;
};

// A copy between pinned host memory and the device, one way.
struct HostCopy {
  Bytes bytes;
};

// Fused AdamW over fp32 weights, gradients and moments.
struct AdamStep {
  double elements = 0;
};

// `bytes` is the whole buffer, as nccl-tests counts it. The ranks are spread evenly over the nodes.
struct GroupCall {
  Collective collective = Collective::all_reduce;
  Bytes bytes;
  Count ranks = 2;
  Count nodes = 1;
};

using Probe = std::variant<Gemm, FlashAttention, Pointwise, Launches, HostCopy, AdamStep, GroupCall>;

struct Timing {
  Probe probe;
  Seconds time;       // It is the median of the repeats.
  double spread = 0;  // It is their interquartile range over the median, or 0 where that is not known.
};

}  // namespace meshplan
