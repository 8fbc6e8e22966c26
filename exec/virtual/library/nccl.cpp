// NCCL. Nothing passes between processes: every other rank is taken to hold what this one holds.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "exec/virtual/library/card.hpp"
#include "exec/virtual/library/faults.hpp"

using namespace meshplan::virtual_gpu;

namespace {

struct Communicator {
  int ranks;
  int rank;
  std::uint64_t id;  // All of its ranks have the same.
};

struct UniqueId {
  std::array<std::uint64_t, 16> words;
};

// ncclDataType_t, and ncclSum of ncclRedOp_t.
// NOLINTNEXTLINE(performance-enum-size): NCCL's layout.
enum class Type : int { int8, uint8, int32, uint32, int64, uint64, fp16, fp32, fp64, bf16, e4m3, e5m2 };
constexpr int kSum = 0;

std::size_t size_of(std::size_t count, Type type) {
  constexpr std::array<std::size_t, 12> kSizes{1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};
  return count * kSizes.at(static_cast<std::size_t>(type));
}

int create(Communicator** out, int ranks, int rank, std::uint64_t id = 0) {
  *out = new Communicator{ranks, rank, id};
  // The first communicator also loads NCCL's kernels, which take as much again.
  static bool is_loaded = false;
  if (ranks > 1 && !is_loaded) is_loaded = card().occupy(address_of(&is_loaded), part().communicator, false);
  if (ranks > 1) card().occupy(address_of(*out), part().communicator, false);
  return 0;
}

int destroy(Communicator* communicator) {
  // PyTorch's watchdog may still ask about it, so it is not freed.
  card().vacate(address_of(communicator));
  return 0;
}

// What a call reads or writes. A null address is neither.
struct Buffer {
  const void* start = nullptr;
  std::size_t size = 0;
};

void log_call(NcclCall call, const Communicator& group, int other, Buffer read, Buffer written,
              const void* stream) {
  if (!part().has_peers) return;
  if (read.start != nullptr)
    card().log({Entry::touch, stream_id(stream), address_of(read.start), read.size, 0});
  if (written.start != nullptr)
    card().log({Entry::touch, stream_id(stream), address_of(written.start), written.size, 1});
  constexpr int kCallBits = 8;
  card().log({Entry::nccl_call, stream_id(stream), group.id,
              std::max(read.size, written.size) << kCallBits | static_cast<std::uint64_t>(call),
              static_cast<std::uint64_t>(other) << kGroupShift | static_cast<std::uint64_t>(group.rank)});
  if (call == NcclCall::collective || call == NcclCall::end_group) note_nccl_call(stream);
}

void log_meeting(const Communicator& group, Buffer read, Buffer written, const void* stream) {
  log_call(NcclCall::collective, group, group.ranks, read, written, stream);
}

int log_collective(Pattern pattern, std::size_t size, const Communicator& communicator, const void* stream) {
  card().log({Entry::collective, stream_id(stream), size, static_cast<std::uint64_t>(pattern),
              static_cast<std::uint64_t>(communicator.ranks) << kGroupShift | caller().group_stride});
  return 0;
}

template <class T>
void multiply(void* values, std::size_t count, int factor) {
  for (T& value : std::span(static_cast<T*>(values), count)) value *= static_cast<T>(factor);
}

// Scripts count tokens and samples with sums.
void reduce(void* to, const void* from, std::size_t count, Type type, int operation, int ranks) {
  card().move(to, from, size_of(count, type));
  if (operation != kSum || card().block_at(address_of(to)).content < Content::made_up) return;
  switch (type) {
    case Type::int32:
    case Type::uint32: return multiply<std::uint32_t>(to, count, ranks);
    case Type::int64:
    case Type::uint64: return multiply<std::uint64_t>(to, count, ranks);
    case Type::fp32: return multiply<float>(to, count, ranks);
    case Type::fp64: return multiply<double>(to, count, ranks);
    default: return card().set_content(address_of(to), Content::made_up);
  }
}

// Between ncclGroupStart and ncclGroupEnd, sends and receives make one exchange.
struct Exchange {
  int depth = 0;
  int peers = 0;
  std::size_t sent = 0;
  std::size_t received = 0;
  const void* last_sent = nullptr;
  std::size_t last_size = 0;
  Communicator communicator{};
  const void* stream = nullptr;
};
thread_local Exchange exchange;

int end_exchange() {
  if (exchange.depth > 0) return 0;
  if (exchange.communicator.ranks > 0)
    log_call(NcclCall::end_group, exchange.communicator, 0, {}, {}, exchange.stream);
  if (const std::size_t size = std::max(exchange.sent, exchange.received); size > 0) {
    const bool with_all = exchange.peers >= exchange.communicator.ranks;
    log_collective(with_all ? Pattern::all_to_all : Pattern::send, size, exchange.communicator,
                   exchange.stream);
  }
  exchange = {};
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
EXPORTED int ncclGetUniqueId(UniqueId* id) {
  return put(id,
             UniqueId{{static_cast<std::uint64_t>(::getpid()) << kGroupShift | address_of(new_handle())}});
}
EXPORTED int ncclCommInitRank(Communicator** out, int ranks, UniqueId id, int rank) {
  return create(out, ranks, rank, id.words[0]);
}
EXPORTED int ncclCommInitRankConfig(Communicator** out, int ranks, UniqueId id, int rank) {
  return create(out, ranks, rank, id.words[0]);
}
EXPORTED int ncclCommInitRankScalable(Communicator** out, int ranks, int rank) {
  return create(out, ranks, rank);
}
EXPORTED int ncclCommSplit(Communicator* /*parent*/, int color, int key, Communicator** out) {
  return color < 0 ? put(out, nullptr) : create(out, caller().group_size, key);
}
EXPORTED int ncclCommDestroy(Communicator* communicator) { return destroy(communicator); }
EXPORTED int ncclCommAbort(Communicator* communicator) { return destroy(communicator); }
EXPORTED int ncclCommCount(const Communicator* communicator, int* out) {
  return put(out, communicator->ranks);
}
EXPORTED int ncclCommUserRank(const Communicator* communicator, int* out) {
  return put(out, communicator->rank);
}
EXPORTED int ncclCommGetAsyncError(const Communicator* /*communicator*/, int* out) {
  constexpr int kSystemError = 2;
  return put(out, has_nccl_error() ? kSystemError : 0);
}
EXPORTED const char* ncclGetLastError() { return has_nccl_error() ? "the virtual GPU was told to fail" : ""; }
EXPORTED int ncclCommInitAll() { return card().refuse(Unsupported::several_devices); }
ANSWERS(ncclRedOpCreatePreMulSum, kSum + 1)
DOES_NOTHING(ncclRedOpDestroy)
DOES_NOTHING(ncclCommFinalize)
DOES_NOTHING(ncclCommRegister)
DOES_NOTHING(ncclCommDeregister)

EXPORTED int ncclAllReduce(const void* from, void* to, std::size_t count, Type type, int operation,
                           const Communicator* group, void* stream) {
  reduce(to, from, count, type, operation, group->ranks);
  log_meeting(*group, {from, size_of(count, type)}, {to, size_of(count, type)}, stream);
  return log_collective(Pattern::all_reduce, size_of(count, type), *group, stream);
}
// A ring reduces to one rank as it broadcasts from one.
EXPORTED int ncclReduce(const void* from, void* to, std::size_t count, Type type, int operation, int root,
                        const Communicator* group, void* stream) {
  if (root == group->rank) reduce(to, from, count, type, operation, group->ranks);
  return log_collective(Pattern::broadcast, size_of(count, type), *group, stream);
}
EXPORTED int ncclReduceScatter(const char* from, void* to, std::size_t count, Type type, int operation,
                               const Communicator* group, void* stream) {
  const std::size_t size = size_of(count, type);
  reduce(to, from + size * static_cast<std::size_t>(group->rank), count, type, operation, group->ranks);
  log_meeting(*group, {from, size * static_cast<std::size_t>(group->ranks)}, {to, size}, stream);
  return log_collective(Pattern::reduce_scatter, size * static_cast<std::size_t>(group->ranks), *group,
                        stream);
}
EXPORTED int ncclAllGather(const void* from, char* to, std::size_t count, Type type,
                           const Communicator* group, void* stream) {
  const std::size_t size = size_of(count, type);
  const auto ranks = static_cast<std::size_t>(group->ranks);
  for (std::size_t rank = 0; rank < ranks; ++rank) card().move(to + rank * size, from, size);
  log_meeting(*group, {from, size}, {to, size * ranks}, stream);
  return log_collective(Pattern::all_gather, size * ranks, *group, stream);
}
EXPORTED int ncclAlltoAll(const char* from, char* to, std::size_t count, Type type, const Communicator* group,
                          void* stream) {
  const std::size_t size = size_of(count, type);
  const auto ranks = static_cast<std::size_t>(group->ranks);
  for (std::size_t rank = 0; rank < ranks; ++rank)
    card().move(to + rank * size, from + static_cast<std::size_t>(group->rank) * size, size);
  log_meeting(*group, {from, size * ranks}, {to, size * ranks}, stream);
  return log_collective(Pattern::all_to_all, size * ranks, *group, stream);
}
EXPORTED int ncclBroadcast(const void* from, void* to, std::size_t count, Type type, int /*root*/,
                           const Communicator* group, void* stream) {
  card().move(to, from, size_of(count, type));
  log_meeting(*group, {from, size_of(count, type)}, {to, size_of(count, type)}, stream);
  return log_collective(Pattern::broadcast, size_of(count, type), *group, stream);
}
EXPORTED int ncclBcast(void* buffer, std::size_t count, Type type, int root, const Communicator* group,
                       void* stream) {
  return ncclBroadcast(buffer, buffer, count, type, root, group, stream);
}

EXPORTED int ncclGroupStart() { return put(&exchange.depth, exchange.depth + 1); }
EXPORTED int ncclGroupEnd() { return put(&exchange.depth, exchange.depth - 1) + end_exchange(); }
EXPORTED int ncclSend(const void* from, std::size_t count, Type type, int peer, const Communicator* group,
                      void* stream) {
  log_call(NcclCall::send, *group, peer, {from, size_of(count, type)}, {}, stream);
  exchange.last_sent = from;
  exchange.last_size = size_of(count, type);
  exchange.sent += exchange.last_size;
  ++exchange.peers;
  exchange.communicator = *group;
  exchange.stream = stream;
  return end_exchange();
}
EXPORTED int ncclRecv(void* to, std::size_t count, Type type, int peer, const Communicator* group,
                      void* stream) {
  const std::size_t size = size_of(count, type);
  log_call(NcclCall::receive, *group, peer, {}, {to, size}, stream);
  if (exchange.last_size == size) card().move(to, exchange.last_sent, size);
  exchange.received += size;
  exchange.communicator = *group;
  exchange.stream = stream;
  return end_exchange();
}
// NOLINTEND(readability-identifier-naming)
