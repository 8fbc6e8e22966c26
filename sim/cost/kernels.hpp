// What a kernel takes on a GPU: a roofline, with efficiency by shape. docs/model.md has the equations.
#pragma once

#include "hwprofiles/hardware.hpp"
#include "model/lowering/state.hpp"
#include "model/ops/operation.hpp"

namespace meshplan {

Seconds kernel_time(const Gemm& gemm, const Gpu& gpu);
Seconds kernel_time(const FlashAttention& attention, const Gpu& gpu);
Seconds kernel_time(const Pointwise& kernels, const Gpu& gpu);

Seconds update_time(const Update& update, const Cluster& cluster);

// How much slower than an ordinary GPU the slowest of so many is, which sets the pace. The largest of n
// normal draws is expected about sqrt(2 ln n) deviations out.
double straggling(const Gpu& gpu, Count gpus);

// The data sheet's rate for a dtype that the GPU runs.
FlopRate peak_rate(const Gpu& gpu, Dtype dtype);

// The kernel that stands in for `wanted`: itself if the GPU has it, else the newest older one, else the
// oldest.
AttentionKind available_attention(AttentionKind wanted, const Gpu& gpu);

}  // namespace meshplan
