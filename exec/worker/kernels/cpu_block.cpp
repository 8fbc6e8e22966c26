// The kernels on a CPU, where a block is one thread and the compiler vectorises each pack.
#include <bit>
#include <cmath>
#include <numbers>

#include "exec/worker/kernels/cpu_block.hpp"

namespace meshplan::worker::kernels {
namespace {

struct CpuBlock {
  static constexpr Index thread =
      0;  // NOLINT(readability-identifier-naming): a GPU's block has these as members.
  static constexpr Index threads = 1;  // NOLINT(readability-identifier-naming)
  Index index;
  Index blocks;

  static float from_bits(unsigned bits) { return std::bit_cast<float>(bits); }
  static unsigned to_bits(float value) { return std::bit_cast<unsigned>(value); }
  static float log(float x) { return std::log(x); }
  static float rsqrt(float x) { return 1 / std::sqrt(x); }
  static float sum(float value) { return value; }
  static float max(float value) { return value; }

  // std::exp would be a call for each lane. This is 2^n e^r with |r| <= ln(2) / 2, where Taylor's series to
  // the seventh power is exact in fp32.
  static float exp(float x) {
    constexpr float kLimit = 87;         // Beyond it, 2^n is no normal float.
    constexpr float kRounds = 12582912;  // Adding 1.5 x 2^23 leaves the nearest integer in the low bits.
    // NOLINTNEXTLINE(modernize-use-std-numbers): it is cut short on purpose.
    constexpr float kLn2High = 0.693359375F;    // Its product with n is exact.
    constexpr float kLn2Low = -2.12194440e-4F;  // This is the rest of ln(2).
    constexpr unsigned kMantissaBits = 23;
    const float low = x < -kLimit ? -kLimit : x;
    const float limited = low > kLimit ? kLimit : low;
    const float shifted = limited * std::numbers::log2e_v<float> + kRounds;
    const float n = shifted - kRounds;
    const float r = limited - n * kLn2High - n * kLn2Low;
    const float series =
        1 + r * (1 + r * (1.0F / 2 +
                          r * (1.0F / 6 +
                               r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040)))))));
    // A result near the least float would make its products subnormal, which is slow.
    return x < -kLimit / 2 ? 0 : series * from_bits(to_bits(1.0F) + (to_bits(shifted) << kMantissaBits));
  }
};

#ifdef __x86_64__
template <class Kernel>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_wide(const Kernel& kernel, CpuBlock block) {
  kernel(block);
}
#endif

}  // namespace

template <class Kernel>
void run_block(const Kernel& kernel, Index index, Index blocks) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return run_wide(kernel, {index, blocks});
#endif
  kernel(CpuBlock{index, blocks});
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a template.
#define MESHPLAN_ENTRY(Kernel)                                 \
  template void run_block(const Kernel<float>&, Index, Index); \
  template void run_block(const Kernel<Bf16>&, Index, Index);
// NOLINTEND(bugprone-macro-parentheses)

MESHPLAN_ENTRY(RmsNorm)
MESHPLAN_ENTRY(RmsNormBackward)
MESHPLAN_ENTRY(SwiGlu)
MESHPLAN_ENTRY(Rope)
MESHPLAN_ENTRY(LogSums)
MESHPLAN_ENTRY(SoftmaxGradient)

}  // namespace meshplan::worker::kernels
