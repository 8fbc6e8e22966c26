// How PyTorch's allocator and the Python part of the virtual GPU tell the library what the script does.
#include "exec/virtual/library/card.hpp"

using namespace meshplan::virtual_gpu;

// The caching allocator calls these two for PyTorch's profiler, so standing in for them shows every block
// without changing one.
namespace c10 {

struct Device {
  static constexpr std::int8_t kCuda = 1;
  std::int8_t type;
  std::int8_t index;
};

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage)
__attribute__((visibility("default"))) void reportMemoryUsageToProfiler(void* pointer, std::int64_t size,
                                                                        std::size_t allocated,
                                                                        std::size_t reserved, Device device) {
  if (device.type != Device::kCuda) return;
  if (size < 0) return card().released(address_of(pointer));
  card().allocated({address_of(pointer), static_cast<std::size_t>(size)}, device.index, allocated, reserved);
}

__attribute__((visibility("default"))) void reportOutOfMemoryToProfiler(std::int64_t size,
                                                                        std::size_t /*allocated*/,
                                                                        std::size_t reserved, Device device) {
  if (device.type != Device::kCuda) return;
  card().log({.entry = Entry::reserve, .first = reserved});
  card().log({.entry = Entry::out_of_memory, .first = static_cast<std::uint64_t>(size)});
}
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)

}  // namespace c10

EXPORTED void meshplan_begin_operation(std::uint64_t site, std::uint64_t part, bool gives_values) {
  caller().operations += gives_values ? 1 : 0;
  card().log({.entry = Entry::begin_operation, .first = site, .second = part});
}

EXPORTED void meshplan_end_operation(std::uint64_t call, bool gives_values) {
  caller().operations -= gives_values ? 1 : 0;
  card().log({.entry = Entry::end_operation, .first = call});
}

// Returns the block's size, with its content in the two lowest bits.
EXPORTED std::uint64_t meshplan_use(Address address, bool writes) {
  const Block block = card().block_at(address);
  card().log({.entry = writes ? Entry::write : Entry::read, .first = block.start});
  return block.size | static_cast<std::uint64_t>(block.content);
}

EXPORTED void meshplan_touch(Address address, std::size_t size, bool writes) {
  card().log({.entry = Entry::touch, .first = address, .second = size, .third = writes ? 1U : 0U});
}

EXPORTED std::uint64_t meshplan_block(Address address) {
  const Block block = card().block_at(address);
  return block.size | static_cast<std::uint64_t>(block.content);
}

EXPORTED Address meshplan_block_start(Address address) { return card().block_at(address).start; }

EXPORTED void meshplan_set_content(Address address, std::uint64_t content) {
  card().set_content(address, static_cast<Content>(content));
}

EXPORTED void meshplan_tag(Address address, std::uint64_t part) {
  card().log({.entry = Entry::tag, .first = card().block_at(address).start, .second = part});
}

EXPORTED void meshplan_launch(const void* stream) { log_on(stream, Entry::kernel); }
EXPORTED void meshplan_set_group(int size, std::uint64_t stride) {
  caller().group_size = size;
  caller().group_stride = stride;
}
EXPORTED void meshplan_set_workspace(std::int64_t size) { caller().workspace = size; }
EXPORTED void meshplan_end_step() { card().log({.entry = Entry::end_step}); }
EXPORTED void meshplan_flush() { card().flush(); }
