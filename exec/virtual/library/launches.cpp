// Streams, events and kernels. Everything is done the moment it is queued, and the log keeps the order.
#include <dlfcn.h>

#include <array>

#include "exec/virtual/library/card.hpp"
#include "exec/virtual/library/faults.hpp"

using namespace meshplan::virtual_gpu;

namespace {

struct Dim3 {
  std::array<unsigned, 3> sizes;
};

// cudaLaunchConfig_t starts with these.
struct Launch {
  Dim3 grid;
  Dim3 block;
  std::size_t shared;
  void* stream;
};
thread_local Launch pushed;

constexpr int kNotReady = 600;

int not_supported() { return 801; }

// PyTorch asks for every function of the driver that it might need, and calls few.
int entry_point(const char* name, void** out, int* status) {
  void* self = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  void* found = ::dlsym(self, name);
  return put(out, found != nullptr ? found : reinterpret_cast<void*>(&not_supported)) + put(status, 0);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
GIVES_HANDLE(cudaStreamCreate)
GIVES_HANDLE(cudaStreamCreateWithFlags)
GIVES_HANDLE(cudaStreamCreateWithPriority)
GIVES_HANDLE(cudaEventCreate)
GIVES_HANDLE(cudaEventCreateWithFlags)
EXPORTED int cudaEventRecord(void* event, void* stream) {
  note_record(event, stream);
  return log_on(stream, Entry::record_event, address_of(event));
}
EXPORTED int cudaEventRecordWithFlags(void* event, void* stream) { return cudaEventRecord(event, stream); }
EXPORTED int cudaStreamWaitEvent(void* stream, void* event) {
  note_wait(stream, event);
  return log_on(stream, Entry::wait_event, address_of(event));
}
EXPORTED int cudaEventSynchronize(void* event) {
  await_event(event);
  return log_on(nullptr, Entry::synchronise_event, address_of(event));
}
EXPORTED int cudaStreamSynchronize(void* stream) {
  await_stream(stream);
  return log_on(stream, Entry::synchronise_stream);
}
EXPORTED int cudaDeviceSynchronize() { return log_on(nullptr, Entry::synchronise_device); }
// Scripts divide by this.
EXPORTED int cudaEventElapsedTime(float* milliseconds) { return put(milliseconds, 1); }
EXPORTED int cudaEventElapsedTime_v2(float* milliseconds) { return put(milliseconds, 1); }
EXPORTED int cudaStreamGetPriority(void* /*stream*/, int* out) { return put(out, 0); }
EXPORTED int cudaLaunchHostFunc(void* /*stream*/, void (*function)(void*), void* data) {
  function(data);
  return 0;
}
EXPORTED int cudaStreamAddCallback(void* stream, void (*function)(void*, int, void*), void* data) {
  function(stream, 0, data);
  return 0;
}
DOES_NOTHING(cudaStreamDestroy)
DOES_NOTHING(cudaStreamQuery)
DOES_NOTHING(cudaEventDestroy)
EXPORTED int cudaEventQuery(void* event) { return is_pending(event) ? kNotReady : 0; }
DOES_NOTHING(cudaGetLastError)
DOES_NOTHING(cudaPeekAtLastError)
DOES_NOTHING(cudaProfilerStart)
DOES_NOTHING(cudaProfilerStop)

EXPORTED int cudaStreamIsCapturing(void* /*stream*/, int* status) { return put(status, 0); }
EXPORTED int cudaStreamGetCaptureInfo(void* /*stream*/, int* status) { return put(status, 0); }
EXPORTED int cudaStreamGetCaptureInfo_v2(void* /*stream*/, int* status) { return put(status, 0); }
DOES_NOTHING(cudaThreadExchangeStreamCaptureMode)
REFUSES(cudaStreamBeginCapture, cuda_graphs)

// What nvcc generates around a kernel.
EXPORTED void** __cudaRegisterFatBinary() {
  static void* module = nullptr;
  return &module;
}
EXPORTED int __cudaPushCallConfiguration(Dim3 grid, Dim3 block, std::size_t shared, void* stream) {
  pushed = {grid, block, shared, stream};
  return 0;
}
EXPORTED int __cudaPopCallConfiguration(Dim3* grid, Dim3* block, std::size_t* shared, void** stream) {
  return put(grid, pushed.grid) + put(block, pushed.block) + put(shared, pushed.shared) +
         put(stream, pushed.stream);
}
GIVES_HANDLE(__cudaGetKernel)
DOES_NOTHING(__cudaRegisterFatBinaryEnd)
DOES_NOTHING(__cudaUnregisterFatBinary)
DOES_NOTHING(__cudaRegisterFunction)
DOES_NOTHING(__cudaRegisterVar)
DOES_NOTHING(__cudaInitModule)
DOES_NOTHING(cudaFuncSetAttribute)

#define LAUNCHES(name)                                                                    \
  EXPORTED int name(void* /*kernel*/, Dim3 /*grid*/, Dim3 /*block*/, void* /*arguments*/, \
                    std::size_t /*shared*/, void* stream) {                               \
    note_kernel(stream);                                                                  \
    return log_on(stream, Entry::kernel);                                                 \
  }
LAUNCHES(__cudaLaunchKernel)
LAUNCHES(cudaLaunchKernel)
LAUNCHES(cudaLaunchCooperativeKernel)
EXPORTED int cudaLaunchKernelExC(const Launch* launch) { return log_on(launch->stream, Entry::kernel); }

// The driver, through which PyTorch runs the kernels that it compiles on first use.
EXPORTED int cudaGetDriverEntryPointByVersion(const char* name, void** out, unsigned /*version*/,
                                              std::uint64_t /*flags*/, int* status) {
  return entry_point(name, out, status);
}
EXPORTED int cudaGetDriverEntryPoint(const char* name, void** out, std::uint64_t /*flags*/, int* status) {
  return entry_point(name, out, status);
}
EXPORTED int cuLaunchKernel(void* /*kernel*/, unsigned /*x*/, unsigned /*y*/, unsigned /*z*/, unsigned /*x*/,
                            unsigned /*y*/, unsigned /*z*/, unsigned /*shared*/, void* stream) {
  return log_on(stream, Entry::kernel);
}
EXPORTED int cuGetErrorString(int /*error*/, const char** out) {
  return put(out, "not supported by meshplan's virtual GPU");
}
// NVRTC asks for the driver's cache of compiled kernels, and does without when it is refused.
EXPORTED int cuGetExportTable() { return not_supported(); }
GIVES_HANDLE(cuCtxGetCurrent)
GIVES_HANDLE(cuDevicePrimaryCtxRetain)
GIVES_HANDLE(cuModuleLoad)
GIVES_HANDLE(cuModuleLoadData)
GIVES_HANDLE(cuModuleLoadDataEx)
GIVES_HANDLE(cuModuleGetFunction)
DOES_NOTHING(cuInit)
DOES_NOTHING(cuCtxSetCurrent)
DOES_NOTHING(cuModuleUnload)
DOES_NOTHING(cuFuncSetAttribute)
DOES_NOTHING(cuFuncSetCacheConfig)
DOES_NOTHING(cuTensorMapEncodeTiled)
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
