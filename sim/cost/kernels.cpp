#include "sim/cost/kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace meshplan {
namespace {

// cuBLAS picks among tiles of the result. Smaller ones waste less at the edges, but reuse less of what they
// load.
struct Tile {
  double rows;
  double columns;

  // Its rate, as a share of an endless tile's.
  [[nodiscard]] double speed(const Gpu& gpu) const {
    return 1 / (1 + gpu.generation.half_speed_tile * (1 / rows + 1 / columns));
  }
};
constexpr std::array<Tile, 4> kTiles{{{256, 128}, {128, 128}, {128, 64}, {64, 64}}};

// A product is split along k into pieces of about this depth or more. It is assumed.
constexpr double kSplitDepth = 1024;

// FlashAttention is assumed to give an SM this many queries at a time, and to reach its full rate with heads
// of this size.
constexpr double kQueryBlock = 128;
constexpr double kFullRateHeadDim = 128;

// DeepSpeed's CPU Adam updates 4 billion parameters a second on 96 threads (Ren et al., ZeRO-Offload, table
// 4), and moves 28 bytes for each. Memory bandwidth bounds that. Until then, a thread is assumed to move the
// second rate.
constexpr ByteRate kHostUpdateRate = 4 * 28 * kGBPerSecond;
constexpr ByteRate kThreadUpdateRate = 4 * kGBPerSecond;

ByteRate memory_rate(const Gpu& gpu) { return gpu.memory_rate * gpu.generation.memory_efficiency; }

// Power goes with the clock times the square of the voltage, which falls with the clock. It is assumed to
// reach its floor at this share of the part's limit, below which the clock falls as fast as the power.
constexpr double kLeastVoltagePower = 0.5;

double clock_share(const Gpu& gpu) {
  if (!gpu.power || !gpu.power_limit) return 1;
  const double share = *gpu.power_limit / *gpu.power;
  return std::cbrt(std::max(share, kLeastVoltagePower)) * std::min(1.0, share / kLeastVoltagePower);
}

FlopRate large_gemm_rate(const Gpu& gpu, Dtype dtype) {
  const FlopRate peak = peak_rate(gpu, dtype) * clock_share(gpu);
  if (dtype == Dtype::fp32) return peak * gpu.generation.fp32_efficiency;
  const double fp8 = dtype == Dtype::fp8 ? gpu.generation.fp8_efficiency : 1;
  return peak * (gpu.gemm_efficiency * gpu.generation.sustained * fp8);
}

double padded(double width, const Gpu& gpu) {
  const double tile = real(gpu.generation.matrix_tile);
  return tile > 0 ? std::ceil(width / tile) * tile : width;
}

// The SMs' worth of time that `blocks` of equal work take.
double occupied_sms(double blocks, const Gpu& gpu) {
  const double waves = blocks / real(gpu.sm_count);
  return (waves + gpu.generation.wave_loss * (std::ceil(waves) - waves)) * real(gpu.sm_count);
}

}  // namespace

FlopRate peak_rate(const Gpu& gpu, Dtype dtype) { return gpu.peak[dtype].value_or(FlopRate()); }

AttentionKind available_attention(AttentionKind wanted, const Gpu& gpu) {
  if (wanted == AttentionKind::eager) return wanted;
  AttentionKind found = AttentionKind::eager;
  for (const AttentionKind kind : all_of<AttentionKind>()) {
    if (gpu.generation.attention_efficiency[kind] && (kind <= wanted || found == AttentionKind::eager))
      found = kind;
  }
  return found;
}

Seconds kernel_time(const Gemm& gemm, const Gpu& gpu) {
  const double batch = gemm.batch / real(gemm.launches);
  const Bytes operand = size_of(gemm.dtype);
  double area = std::numeric_limits<double>::infinity();
  for (const Tile& tile : kTiles) {
    const double tiles =
        std::ceil(gemm.m / tile.rows) * std::ceil(padded(gemm.n, gpu) / tile.columns) * batch;
    // A result with too few tiles is split along k instead.
    const double splits =
        std::clamp(std::floor(real(gpu.sm_count) / tiles), 1.0, std::ceil(gemm.k / kSplitDepth));
    area = std::min(area,
                    occupied_sms(tiles * splits, gpu) / splits * tile.rows * tile.columns / tile.speed(gpu));
  }
  // A multiply-add is 2 FLOPs. The rate of a large GEMM already counts the speed of the largest tile.
  const Seconds compute =
      Flops(2 * area * kTiles.front().speed(gpu) *
            (padded(gemm.k, gpu) + gpu.generation.tile_ramp / operand)) /
      (large_gemm_rate(gpu, gemm.dtype) * (gemm.misaligned ? gpu.generation.misaligned_efficiency : 1) *
       (gemm.grouped ? gpu.generation.grouped_efficiency.value_or(1) : 1));
  const Bytes traffic =
      batch * gemm.traffic.value_or((gemm.m + gemm.n) * gemm.k * operand + gemm.m * gemm.n * gemm.result);
  return real(gemm.launches) *
         (gpu.generation.kernel_overhead + std::max(compute, traffic / memory_rate(gpu)));
}

Seconds kernel_time(const FlashAttention& attention, const Gpu& gpu) {
  const AttentionKind kind = available_attention(attention.kind, gpu);
  const double blocks = attention.heads * std::ceil(attention.queries / kQueryBlock);
  double efficiency = gpu.generation.attention_efficiency[kind].value_or(1);
  efficiency *=
      attention.keys / (attention.keys + gpu.generation.half_speed_keys) * blocks / occupied_sms(blocks, gpu);
  efficiency *= real(attention.head_dim) / padded(real(attention.head_dim), gpu);
  // The first version gained nothing from wide heads: it kept less of them in shared memory.
  if (kind != AttentionKind::flash1) {
    efficiency *= std::pow(std::min(1.0, real(attention.head_dim) / kFullRateHeadDim),
                           gpu.generation.head_size_exponent);
  }
  if (attention.backward && kind == available_attention(AttentionKind::flash3, gpu))
    efficiency *= gpu.generation.attention_backward;
  return real(attention.launches) * gpu.generation.kernel_overhead +
         attention.flops() / (large_gemm_rate(gpu, attention.dtype) * efficiency);
}

Seconds kernel_time(const Pointwise& kernels, const Gpu& gpu) {
  return real(kernels.launches) * gpu.generation.kernel_overhead + kernels.traffic / memory_rate(gpu);
}

Seconds update_time(const Update& update, const Cluster& cluster) {
  const Gpu& gpu = cluster.node.gpu;
  const Dtype narrow = gpu.peak[Dtype::fp16] ? Dtype::fp16 : Dtype::fp32;
  const Seconds products = update.products / large_gemm_rate(gpu, narrow);
  // A CPU's host is itself.
  if (!update.on_host || gpu.is_cpu)
    return products + update.traffic / (memory_rate(gpu) * gpu.generation.optimizer_efficiency);
  const ByteRate rate = std::min(kHostUpdateRate, real(cluster.node.vcpus) * kThreadUpdateRate);
  return products + update.traffic * real(cluster.gpus_in_use_per_node()) / rate;
}

double straggling(const Gpu& gpu, Count gpus) {
  return 1 + gpu.generation.straggler_spread * std::sqrt(2 * std::log(real(gpus)));
}

}  // namespace meshplan
