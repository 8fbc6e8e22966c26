// The log that the virtual GPU's library writes and `dry-run` reads: records of one size, in the order in
// which the host made the calls.
#pragma once

#include <cstdint>

namespace meshplan::virtual_gpu {

// The comments say what a record's three values are.
enum class Entry : std::uint8_t {
  begin_operation,  // Its site, and its TimePart.
  end_operation,    // Its call.
  read,             // The block of a tensor of the open operation, or 0 if that is not on the GPU.
  write,            // The same.
  allocate,         // The block, its size, and all that is then allocated.
  release,          // The block.
  reserve,          // What the caching allocator holds.
  occupy,           // All that the process holds on the device, and the segment that changed with its size.
  out_of_memory,    // The size that was asked for.
  tag,              // A block, and its MemoryPart.
  kernel,
  copy,               // Its size and Direction.
  collective,         // Its size, its Pattern, and the group's ranks and stride in two halves.
  record_event,       // The event.
  wait_event,         // The same.
  synchronise_event,  // The same.
  synchronise_stream,
  synchronise_device,
  end_step,
  refusal,  // What is Unsupported.
  // These two are logged for the worker alone.
  touch,      // An address, a size, and whether the open operation, or else the next NCCL call, writes there.
  nccl_call,  // Its communicator; its size above its NcclCall; the peer or the ranks above this rank.
};

enum class NcclCall : std::uint8_t { collective, send, receive, end_group };
enum class Direction : std::uint8_t { on_device, to_device, to_host };
enum class Pattern : std::uint8_t { all_reduce, all_gather, reduce_scatter, all_to_all, broadcast, send };
enum class Unsupported : std::uint8_t {
  cuda_graphs,
  cudnn_rnn,
  cusolver,
  cusparse,
  async_allocator,
  several_devices
};

struct Record {
  Entry entry = Entry::kernel;
  std::uint32_t stream = 0;
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  std::uint64_t third = 0;
};

inline constexpr int kGroupShift = 32;

}  // namespace meshplan::virtual_gpu
