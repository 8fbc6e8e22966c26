// A block of GPU threads, and the entry point of each kernel. NVRTC compiles it after arithmetic.hpp, with
// MESHPLAN_ELEMENT as the type of the tensors.
namespace meshplan::worker::kernels {

constexpr int kWarp = 32;

struct GpuBlock {
  Index thread = threadIdx.x;
  Index threads = blockDim.x;
  Index index = blockIdx.x;
  Index blocks = gridDim.x;

  static float from_bits(unsigned bits) { return __uint_as_float(bits); }
  static unsigned to_bits(float value) { return __float_as_uint(value); }
  static float exp(float x) { return __expf(x); }
  static float log(float x) { return logf(x); }
  static float rsqrt(float x) { return rsqrtf(x); }

  // Every thread gets the result. A block is whole warps.
  template <class Combine>
  float reduce(float value, Combine combine) const {
    __shared__ float of_warps[kWarp];
    for (int lanes = kWarp / 2; lanes > 0; lanes /= 2) value = combine(value, __shfl_xor_sync(~0U, value, lanes));
    __syncthreads();  // The result before this one may not have been read yet.
    if (thread % kWarp == 0) of_warps[thread / kWarp] = value;
    __syncthreads();
    value = of_warps[0];
    for (int warp = 1; warp < threads / kWarp; ++warp) value = combine(value, of_warps[warp]);
    return value;
  }

  float sum(float value) const {
    return reduce(value, [](float a, float b) { return a + b; });
  }
  float max(float value) const {
    return reduce(value, [](float a, float b) { return fmaxf(a, b); });
  }
};

#define MESHPLAN_ENTRY(Kernel) \
  extern "C" __global__ void meshplan_##Kernel(const Kernel<MESHPLAN_ELEMENT> kernel) { kernel(GpuBlock()); }

MESHPLAN_ENTRY(RmsNorm)
MESHPLAN_ENTRY(RmsNormBackward)
MESHPLAN_ENTRY(SwiGlu)
MESHPLAN_ENTRY(Rope)
MESHPLAN_ENTRY(LogSums)
MESHPLAN_ENTRY(SoftmaxGradient)

}  // namespace meshplan::worker::kernels
