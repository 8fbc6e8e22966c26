// What the CUDA runtime, the driver and NVML say about the part.
#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "exec/virtual/library/card.hpp"

using namespace meshplan::virtual_gpu;

namespace {

constexpr int kKiB = 1024;
constexpr int kDriverVersion = 13020;
constexpr int kInvalidDevice = 101;
constexpr int kNoDevice = 100;

// An SM's limits, from the table of compute capabilities in the CUDA Programming Guide.
struct Limits {
  int capability;
  int threads;
  int blocks;
  int shared_kib;
  int block_shared_kib;
};
constexpr std::array<Limits, 8> kLimits{{{70, 2048, 32, 96, 96},
                                         {75, 1024, 16, 64, 64},
                                         {80, 2048, 32, 164, 163},
                                         {86, 1536, 16, 100, 99},
                                         {89, 1536, 24, 100, 99},
                                         {90, 2048, 32, 228, 227},
                                         {100, 2048, 32, 228, 227},
                                         {120, 1536, 24, 100, 99}}};

int capability() { return part().major * 10 + part().minor; }

Limits limits() {
  Limits found = kLimits.front();
  for (const Limits& row : kLimits) {
    if (row.capability <= capability()) found = row;
  }
  return found;
}

// One figure: its cudaDeviceAttr, and where cudaDeviceProp has it in CUDA 12 and in CUDA 13.
struct Figure {
  int attribute;
  std::size_t offset_12;
  std::size_t offset_13;
  int value;
  bool is_size = false;
};
constexpr std::size_t kNowhere = 0;

std::vector<Figure> figures() {
  // The last four size only kernels' tiles, and are those of an A100 on every part.
  return {{1, 320, 320, 1024},
          {2, 324, 324, 1024},
          {3, 328, 328, 1024},
          {4, 332, 332, 64},
          {5, 336, 336, INT_MAX},
          {6, 340, 340, 65535},
          {7, 344, 344, 65535},
          {8, 296, 296, 48 * kKiB, true},
          {9, 352, 352, 64 * kKiB, true},
          {10, 308, 308, 32},
          {12, 304, 304, 65536},
          {16, 388, 384, part().sms},
          {39, 624, 604, limits().threads},
          {41, 604, 588, 1},
          {75, 360, 360, part().major},
          {76, 364, 364, part().minor},
          {81, 640, 624, limits().shared_kib * kKiB, true},
          {82, 648, 632, 65536},
          {95, 688, 668, 1},
          {97, 696, 672, limits().block_shared_kib * kKiB, true},
          {106, 712, 688, limits().blocks},
          {13, kNowhere, kNowhere, 1410000},
          {36, kNowhere, kNowhere, 1593000},
          {37, 612, 592, 5120},
          {38, 616, 596, 40 * kKiB * kKiB}};
}

template <class T>
void write_at(char* structure, std::size_t offset, T value) {
  std::memcpy(structure + offset, &value, sizeof value);
}

int describe(char* properties, int device, std::size_t size, std::size_t Figure::* offset) {
  constexpr std::size_t kUuid = 256;
  constexpr std::size_t kMemory = 288;
  std::memset(properties, 0, size);
  part().name.copy(properties, kUuid - 1);
  write_at(properties, kUuid, device + 1);
  write_at(properties, kMemory, part().memory);
  for (const Figure& figure : figures()) {
    if (figure.*offset == kNowhere) continue;
    if (figure.is_size)
      write_at(properties, figure.*offset, static_cast<std::size_t>(figure.value));
    else
      write_at(properties, figure.*offset, figure.value);
  }
  return 0;
}

int attribute_of(int attribute) {
  static const auto* const all = new std::vector(figures());
  const auto found = std::ranges::find(*all, attribute, &Figure::attribute);
  return found == all->end() ? 0 : found->value;
}

int visible_devices() {
  const char* listed = std::getenv("CUDA_VISIBLE_DEVICES");
  if (listed == nullptr) return part().devices;
  const std::string_view list = listed;
  if (list.empty() || list.front() == '-') return 0;
  return std::min(part().devices, 1 + static_cast<int>(std::ranges::count(list, ',')));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
EXPORTED int cudaGetDeviceProperties(char* out, int device) {
  return describe(out, device, 1008, &Figure::offset_13);
}
EXPORTED int cudaGetDeviceProperties_v2(char* out, int device) {
  return describe(out, device, 1032, &Figure::offset_12);
}
EXPORTED int cudaDeviceGetAttribute(int* out, int attribute) { return put(out, attribute_of(attribute)); }
EXPORTED int cuDeviceGetAttribute(int* out, int attribute) { return put(out, attribute_of(attribute)); }
EXPORTED int cudaGetDeviceCount(int* out) {
  put(out, visible_devices());
  return visible_devices() == 0 ? kNoDevice : 0;
}
EXPORTED int cudaGetDevice(int* out) { return put(out, caller().device); }
EXPORTED int cudaSetDevice(int device) {
  return device < 0 || device >= visible_devices() ? kInvalidDevice : put(&caller().device, device);
}
EXPORTED int cuDeviceGet(int* out, int device) { return put(out, device); }
EXPORTED int cudaDeviceGetPCIBusId(char* id, int size, int device) {
  return std::snprintf(id, static_cast<std::size_t>(size), "0000:%02x:00.0", device) < 0 ? 1 : 0;
}
EXPORTED int cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return put(least, 0) + put(greatest, -5);
}
EXPORTED int cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* active) {
  return put(flags, 0) + put(active, device == caller().device);
}

// CUB sizes its scratch memory from a kernel's attributes and occupancy.
EXPORTED int cudaFuncGetAttributes(char* out) {
  constexpr std::size_t kCommonSize = 56;  // Every version of cudaFuncAttributes starts with these.
  std::memset(out, 0, kCommonSize);
  write_at(out, 24, 1024);  // maxThreadsPerBlock
  write_at(out, 28, 32);    // numRegs
  // CUB refuses a version that it was not built for, and PyTorch runs Ampere's kernels on Ada.
  const int built_for = capability() == 89 ? 86 : capability();
  write_at(out, 32, built_for);  // ptxVersion
  write_at(out, 36, built_for);  // binaryVersion
  return 0;
}
ANSWERS(cudaOccupancyMaxActiveBlocksPerMultiprocessor, 2)
ANSWERS(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, 2)
ANSWERS(cuOccupancyMaxActiveBlocksPerMultiprocessor, 2)
ANSWERS(cuFuncGetAttribute, 0)

ANSWERS(cudaDeviceCanAccessPeer, 0)
ANSWERS(cudaDriverGetVersion, kDriverVersion)
ANSWERS(cuDriverGetVersion, kDriverVersion)
ANSWERS(cuDeviceGetCount, visible_devices())
ANSWERS(cuCtxGetDevice, caller().device)

ANSWERS(nvmlDeviceGetCount_v2, part().devices)
ANSWERS(nvmlSystemGetCudaDriverVersion_v2, kDriverVersion)
EXPORTED int nvmlDeviceGetComputeRunningProcesses(void* /*device*/, unsigned* count) { return put(count, 0); }
EXPORTED int nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, void** out) { return put(out, new_handle()); }
EXPORTED int nvmlDeviceGetMemoryInfo(void* /*device*/, std::array<std::uint64_t, 3>* total_free_used) {
  const std::size_t left = card().free_memory();
  *total_free_used = {part().memory, left, part().memory - left};
  return 0;
}
DOES_NOTHING(nvmlInit)
DOES_NOTHING(nvmlInit_v2)
DOES_NOTHING(nvmlInitWithFlags)
DOES_NOTHING(nvmlShutdown)
DOES_NOTHING(nvmlDeviceGetHandleByPciBusId_v2)
DOES_NOTHING(nvmlDeviceGetNvLinkRemoteDeviceType)
DOES_NOTHING(nvmlDeviceGetNvLinkRemotePciInfo_v2)
// NOLINTEND(readability-identifier-naming)
