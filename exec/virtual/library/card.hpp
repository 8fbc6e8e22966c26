// The state of the virtual GPU. Its memory is address space that nothing touches unless a value is needed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "exec/virtual/records.hpp"

namespace meshplan::virtual_gpu {

using Address = std::uintptr_t;

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

// The part that is presented. `dry-run` passes it in the environment.
struct Part {
  std::string name;
  int major = 0;
  int minor = 0;
  int sms = 0;
  int devices = 0;
  std::size_t memory = 0;
  std::size_t context = 0;
  std::size_t communicator = 0;
  bool unlimited = false;  // Allocations succeed past `memory`.
  bool has_peers = false;  // Other processes are the other ranks, so the log says who meets whom.
  std::string fault;       // See faults.hpp.
};
const Part& part();

// What a block's bytes mean. A result is never better than the worst of its inputs.
enum class Content : std::uint8_t { unwritten, blank, made_up, real };

// One allocation of PyTorch's caching allocator.
struct Block {
  Address start = 0;
  std::size_t size = 0;
  Content content = Content::unwritten;
};

// No larger block ever holds values. values.py has the same limit for integers.
inline constexpr std::size_t kLargestValued = std::size_t{32} << 20;

// What this thread is doing.
struct Caller {
  int device = 0;
  int operations = 0;  // It is inside this many, whose values Python works out.
  int group_size = 1;  // These two describe the process group in use, which NCCL is not told.
  std::uint64_t group_stride = 1;
  std::int64_t workspace = 0;  // cuDNN asks for this many bytes.
};
Caller& caller();

class Card {
 public:
  Card();

  void log(const Record& record);
  void flush();
  int refuse(Unsupported what);

  // Addresses ascend and are never used twice, so that the allocator breaks its ties the same way each time.
  void* address_range(std::size_t size);
  [[nodiscard]] bool is_on_device(const void* pointer) const;

  // Takes memory of the current device for an owner, or returns false.
  bool occupy(Address owner, std::size_t size, bool may_fail = true);
  void vacate(Address owner);
  [[nodiscard]] std::size_t free_memory();

  void* pin(std::size_t size);
  void unpin(void* pointer);
  [[nodiscard]] bool is_pinned(const void* pointer);

  void allocated(const Block& block, int device, std::size_t all_allocated, std::size_t reserved);
  void released(Address start);

  // The block that holds an address, or an empty one.
  [[nodiscard]] Block block_at(Address address);
  void set_content(Address address, Content content);

  // Copies the bytes if they mean something, on the device or off it.
  void move(void* to, const void* from, std::size_t size);

 private:
  Block* find(Address address);

  std::recursive_mutex mutex_;
  char* arena_;
  std::size_t next_ = 0;
  std::size_t occupied_ = 0;
  std::size_t reserved_ = 0;
  std::map<Address, std::size_t> owners_;
  std::map<Address, std::size_t> pinned_;
  std::map<Address, Block> blocks_;
  std::map<int, std::size_t> allocated_by_device_;
  std::vector<Record> records_;
  int process_;
};
Card& card();

// A value that no other stream, event or handle has.
void* new_handle();

inline std::uint32_t stream_id(const void* stream) {
  // Null, cudaStreamLegacy and cudaStreamPerThread all stand for the default stream.
  constexpr Address kLastDefault = 2;
  return address_of(stream) <= kLastDefault ? 0 : static_cast<std::uint32_t>(address_of(stream));
}

inline int log_on(const void* stream, Entry entry, std::uint64_t first = 0) {
  card().log({entry, stream_id(stream), first});
  return 0;
}

// Every library that is stood in for calls success 0.
template <class T, class Value>
int put(T* out, Value value) {
  if (out != nullptr) *out = static_cast<T>(value);
  return 0;
}

}  // namespace meshplan::virtual_gpu

// A C function may ignore trailing arguments, so each entry point declares only those that it reads.
#define EXPORTED extern "C" __attribute__((visibility("default")))
#define DOES_NOTHING(name) \
  EXPORTED int name() { return 0; }
#define GIVES_HANDLE(name) \
  EXPORTED int name(void** out) { return put(out, new_handle()); }
#define ANSWERS(name, value) \
  EXPORTED int name(int* out) { return put(out, value); }
#define REFUSES(name, what) \
  EXPORTED int name() { return card().refuse(Unsupported::what); }
