// Allocations and copies, in the CUDA runtime and in the driver.
#include <cstring>
#include <utility>

#include "exec/virtual/library/card.hpp"

using namespace meshplan::virtual_gpu;

namespace {

constexpr int kOutOfMemory = 2;

int copy(void* to, const void* from, std::size_t size, const void* stream) {
  if (size == 0) return 0;
  const bool from_device = card().is_on_device(from);
  const bool to_device = card().is_on_device(to);
  if (!to_device || caller().operations == 0) card().move(to, from, size);
  if (!from_device && !to_device) return 0;
  const Direction off_device = to_device ? Direction::to_device : Direction::to_host;
  const Direction direction = from_device && to_device ? Direction::on_device : off_device;
  card().log({Entry::copy, stream_id(stream), size, static_cast<std::uint64_t>(direction)});
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
EXPORTED int cudaMalloc(void** out, std::size_t size) {
  if (!part().unlimited && size > card().free_memory()) return kOutOfMemory;
  *out = card().address_range(size);
  return *out != nullptr && card().occupy(address_of(*out), size) ? 0 : kOutOfMemory;
}
EXPORTED int cudaFree(void* pointer) {
  card().vacate(address_of(pointer));
  card().unpin(pointer);
  return pointer == nullptr ? 0 : log_on(nullptr, Entry::synchronise_device);
}
EXPORTED int cudaMemGetInfo(std::size_t* left, std::size_t* total) {
  return put(left, card().free_memory()) + put(total, part().memory);
}
REFUSES(cudaMallocAsync, async_allocator)
REFUSES(cudaDeviceGetDefaultMemPool, async_allocator)

// Expandable segments reserve addresses, and then create and map pages.
EXPORTED int cuMemAddressReserve(void** out, std::size_t size) {
  *out = card().address_range(size);
  return *out == nullptr ? kOutOfMemory : 0;
}
EXPORTED int cuMemCreate(void** out, std::size_t size) {
  *out = new_handle();
  return card().occupy(address_of(*out), size) ? 0 : kOutOfMemory;
}
EXPORTED int cuMemRelease(void* handle) {
  card().vacate(address_of(handle));
  return 0;
}
EXPORTED int cuMemGetAllocationGranularity(std::size_t* out) { return put(out, std::size_t{2} << 20); }
DOES_NOTHING(cuMemAddressFree)
DOES_NOTHING(cuMemMap)
DOES_NOTHING(cuMemUnmap)
DOES_NOTHING(cuMemSetAccess)

EXPORTED int cudaHostAlloc(void** out, std::size_t size) { return put(out, card().pin(size)); }
EXPORTED int cudaMallocHost(void** out, std::size_t size) { return put(out, card().pin(size)); }
// The driver moves managed memory to the host when the device is full, so it never runs a script out.
EXPORTED int cudaMallocManaged(void** out, std::size_t size) { return put(out, card().pin(size)); }
EXPORTED int cudaFreeHost(void* pointer) {
  card().unpin(pointer);
  return 0;
}
DOES_NOTHING(cudaHostRegister)
DOES_NOTHING(cudaHostUnregister)
DOES_NOTHING(cudaMemPrefetchAsync)

struct PointerAttributes {
  enum class Type : int { unregistered, host, device };  // NOLINT(performance-enum-size): CUDA's layout.
  Type type;
  int device;
  const void* device_pointer;
  const void* host_pointer;
};
EXPORTED int cudaPointerGetAttributes(PointerAttributes* out, const void* pointer) {
  using enum PointerAttributes::Type;
  if (card().is_on_device(pointer))
    *out = {device, caller().device, pointer, nullptr};
  else
    *out = {card().is_pinned(pointer) ? host : unregistered, caller().device, nullptr, pointer};
  return 0;
}

EXPORTED int cudaMemcpyAsync(void* to, const void* from, std::size_t size, int /*kind*/, void* stream) {
  return copy(to, from, size, stream);
}
EXPORTED int cudaMemcpy(void* to, const void* from, std::size_t size) {
  return copy(to, from, size, nullptr) + log_on(nullptr, Entry::synchronise_stream);
}
EXPORTED int cudaMemcpyPeerAsync(void* to, int /*device*/, const void* from, int /*device*/, std::size_t size,
                                 void* stream) {
  return copy(to, from, size, stream);
}
EXPORTED int cudaMemsetAsync(void* /*to*/, int /*value*/, std::size_t /*size*/, void* stream) {
  return log_on(stream, Entry::kernel);
}
EXPORTED int cudaGetSymbolAddress(void** out) { return put(out, card().address_range(1)); }
DOES_NOTHING(cudaMemset)
DOES_NOTHING(cudaMemcpyToSymbol)
// NOLINTEND(readability-identifier-naming)
