#include "exec/worker/kernels/gpu_launch.hpp"

#ifdef USE_C10D_NCCL

#include <ATen/DynamicLibrary.h>
#include <c10/cuda/CUDAStream.h>
#include <cuda.h>
#include <nvrtc.h>

#include <map>

namespace meshplan::worker::kernels {
namespace {

constexpr const char* kSource =
#include "kernel_source.inc"
    ;

constexpr Index kWarpThreads = 32;
// A thread of a wider row takes several packs, and several blocks then share a multiprocessor.
constexpr Index kMostThreads = 512;

// The driver is not linked, so that the worker starts on a machine without one.
template <class Function>
Function* driver(const char* name) {
  static at::DynamicLibrary library("libcuda.so.1", nullptr, true);
  return reinterpret_cast<Function*>(library.sym(name));
}

int capability(cudaDeviceAttr part) {
  int value = 0;
  C10_CUDA_CHECK(cudaDeviceGetAttribute(&value, part, c10::cuda::current_device()));
  return value;
}

CUmodule compile(c10::ScalarType dtype) {
  const std::string target = c10::str("--gpu-architecture=sm_", capability(cudaDevAttrComputeCapabilityMajor),
                                      capability(cudaDevAttrComputeCapabilityMinor));
  const std::array options{target.c_str(), "--std=c++17", "--device-as-default-execution-space",
                           dtype == at::kFloat ? "-DMESHPLAN_ELEMENT=float" : "-DMESHPLAN_ELEMENT=Bf16"};
  nvrtcProgram program = nullptr;
  TORCH_CHECK(nvrtcCreateProgram(&program, kSource, "kernels.cu", 0, nullptr, nullptr) == NVRTC_SUCCESS,
              "NVRTC does not start");
  std::size_t size = 0;
  if (nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) != NVRTC_SUCCESS) {
    nvrtcGetProgramLogSize(program, &size);
    std::string log(size, ' ');
    nvrtcGetProgramLog(program, log.data());
    throw std::runtime_error("NVRTC: " + log);
  }
  nvrtcGetCUBINSize(program, &size);
  std::string binary(size, ' ');
  nvrtcGetCUBIN(program, binary.data());
  nvrtcDestroyProgram(&program);
  CUmodule module = nullptr;
  TORCH_CHECK(driver<decltype(cuModuleLoadData)>("cuModuleLoadData")(&module, binary.data()) == CUDA_SUCCESS,
              "the driver does not load them");
  return module;
}

// Only the thread that computes launches kernels.
CUfunction function_of(const std::string& name, c10::ScalarType dtype) {
  static std::map<c10::ScalarType, CUmodule> modules;
  static std::map<std::pair<std::string, c10::ScalarType>, CUfunction> functions;
  CUfunction& function = functions[{name, dtype}];
  if (function != nullptr) return function;
  if (!modules.contains(dtype)) modules.emplace(dtype, compile(dtype));
  const CUresult found = driver<decltype(cuModuleGetFunction)>("cuModuleGetFunction")(
      &function, modules.at(dtype), ("meshplan_" + name).c_str());
  TORCH_CHECK(found == CUDA_SUCCESS, "there is no kernel ", name);
  return function;
}

}  // namespace

void launch_on_gpu(const std::string& name, c10::ScalarType dtype, Index blocks, Index packs, void* kernel) {
  const Index threads = std::min(kMostThreads, (packs + kWarpThreads - 1) / kWarpThreads * kWarpThreads);
  static const auto kLaunch = driver<decltype(cuLaunchKernel)>("cuLaunchKernel");
  const CUresult status =
      kLaunch(function_of(name, dtype), static_cast<unsigned>(blocks), 1, 1, static_cast<unsigned>(threads),
              1, 1, 0, c10::cuda::getCurrentCUDAStream(), &kernel, nullptr);
  TORCH_CHECK(status == CUDA_SUCCESS, "the kernel ", name, " was not launched: CUDA error ",
              static_cast<int>(status));
}

}  // namespace meshplan::worker::kernels

#else

namespace meshplan::worker::kernels {

void launch_on_gpu(const std::string& /*name*/, c10::ScalarType /*dtype*/, Index /*blocks*/, Index /*packs*/,
                   void* /*kernel*/) {
  throw std::runtime_error("this worker was built without CUDA");
}

}  // namespace meshplan::worker::kernels

#endif
