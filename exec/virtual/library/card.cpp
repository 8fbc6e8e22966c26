#include "exec/virtual/library/card.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace meshplan::virtual_gpu {
namespace {

constexpr std::size_t kArena = std::size_t{1} << 44;
// The driver hands out memory in pages of this size.
constexpr std::size_t kPage = std::size_t{2} << 20;
constexpr std::size_t kRecordsInAWrite = 1 << 16;
// A script that puts no more than this on a second device has only strayed onto it.
constexpr std::size_t kStrayBytes = std::size_t{64} << 20;
// A larger copy to the host from a block without values is left as it was, so that its pages stay untouched.
constexpr std::size_t kLargestZeroed = std::size_t{256} << 10;
constexpr int kNotSupported = 801;

std::string setting(const std::string& name) {
  const char* value = std::getenv(("MESHPLAN_VIRTUAL_" + name).c_str());
  return value == nullptr ? "" : value;
}

std::size_t number(const std::string& name) { return std::strtoull(setting(name).c_str(), nullptr, 10); }

std::size_t whole_pages(std::size_t size) { return (size + kPage - 1) / kPage * kPage; }

char* untouched_memory(std::size_t size) {
  void* start =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    std::perror("meshplan: the virtual GPU needs address space (see ulimit -v and vm.overcommit_memory)");
    std::_Exit(1);
  }
  ::madvise(start, size, MADV_NOHUGEPAGE);
  ::madvise(start, size, MADV_DONTDUMP);
  return static_cast<char*>(start);
}

}  // namespace

const Part& part() {
  static const Part* const presented = new Part{.name = setting("NAME"),
                                                .major = static_cast<int>(number("MAJOR")),
                                                .minor = static_cast<int>(number("MINOR")),
                                                .sms = static_cast<int>(number("SMS")),
                                                .devices = static_cast<int>(number("DEVICES")),
                                                .memory = number("MEMORY"),
                                                .context = number("CONTEXT"),
                                                .communicator = number("COMMUNICATOR"),
                                                .unlimited = number("UNLIMITED") != 0,
                                                .has_peers = number("HAS_PEERS") != 0,
                                                .fault = setting("FAULT")};
  return *presented;
}

Caller& caller() {
  thread_local Caller state;
  return state;
}

Card& card() {
  // It is never destroyed, because PyTorch frees memory while the process exits.
  static Card* const only = new Card;
  return *only;
}

void* new_handle() {
  static std::atomic<Address> last{0x1000};
  return reinterpret_cast<void*>(last += sizeof(void*));  // NOLINT(performance-no-int-to-ptr)
}

Card::Card() : arena_(untouched_memory(kArena)), occupied_(part().context), process_(::getpid()) {
  next_ = whole_pages(address_of(arena_)) - address_of(arena_);
}

void Card::log(const Record& record) {
  const std::lock_guard lock(mutex_);
  records_.push_back(record);
  if (records_.size() >= kRecordsInAWrite) flush();
}

void Card::flush() {
  const std::lock_guard lock(mutex_);
  // A data loader's forked worker inherits records that are not its own.
  if (::getpid() == process_) {
    const std::string path = setting("FOLDER") + "/records." + std::to_string(process_);
    std::FILE* file = std::fopen(path.c_str(), "abe");
    const bool written = file != nullptr && std::fwrite(records_.data(), sizeof(Record), records_.size(),
                                                        file) == records_.size();
    if (!written || std::fclose(file) != 0) {
      std::perror(path.c_str());
      std::_Exit(1);
    }
  }
  records_.clear();
}

int Card::refuse(Unsupported what) {
  log({.entry = Entry::refusal, .first = static_cast<std::uint64_t>(what)});
  flush();
  return kNotSupported;
}

void* Card::address_range(std::size_t size) {
  const std::lock_guard lock(mutex_);
  if (size > kArena - next_ - kPage) return nullptr;
  char* start = arena_ + next_;
  next_ += whole_pages(size);
  return start;
}

bool Card::is_on_device(const void* pointer) const {
  return address_of(pointer) - address_of(arena_) < kArena;
}

bool Card::occupy(Address owner, std::size_t size, bool may_fail) {
  const std::lock_guard lock(mutex_);
  size = whole_pages(size);
  if (may_fail && !part().unlimited && size > free_memory()) return false;
  owners_[owner] += size;
  occupied_ += size;
  log({.entry = Entry::occupy, .first = occupied_, .second = owner, .third = size});
  return true;
}

void Card::vacate(Address owner) {
  const std::lock_guard lock(mutex_);
  if (const auto held = owners_.extract(owner)) {
    occupied_ -= held.mapped();
    log({.entry = Entry::occupy, .first = occupied_, .second = owner});
  }
}

std::size_t Card::free_memory() {
  const std::lock_guard lock(mutex_);
  return part().memory - std::min(occupied_, part().memory);
}

void* Card::pin(std::size_t size) {
  const std::lock_guard lock(mutex_);
  size = std::max<std::size_t>(size, 1);
  char* start = untouched_memory(size);
  pinned_[address_of(start)] = size;
  return start;
}

void Card::unpin(void* pointer) {
  const std::lock_guard lock(mutex_);
  if (const auto held = pinned_.extract(address_of(pointer))) ::munmap(pointer, held.mapped());
}

bool Card::is_pinned(const void* pointer) {
  const std::lock_guard lock(mutex_);
  auto found = pinned_.upper_bound(address_of(pointer));
  if (found == pinned_.begin()) return false;
  --found;
  return address_of(pointer) - found->first < found->second;
}

void Card::allocated(const Block& block, int device, std::size_t all_allocated, std::size_t reserved) {
  const std::lock_guard lock(mutex_);
  blocks_[block.start] = block;
  allocated_by_device_[device] = all_allocated;
  if (std::ranges::count_if(allocated_by_device_, [](auto held) { return held.second > kStrayBytes; }) > 1) {
    allocated_by_device_.clear();
    refuse(Unsupported::several_devices);
  }
  if (reserved != reserved_) log({.entry = Entry::reserve, .first = reserved_ = reserved});
  log({.entry = Entry::allocate, .first = block.start, .second = block.size, .third = all_allocated});
}

void Card::released(Address start) {
  const std::lock_guard lock(mutex_);
  const auto block = blocks_.extract(start);
  if (!block) return;
  // Values would otherwise spread over all that the allocator has reserved.
  const auto page = static_cast<std::size_t>(::getpagesize());
  if (block.mapped().content >= Content::made_up && block.mapped().size > kLargestZeroed) {
    const std::size_t first = (start - address_of(arena_) + page - 1) / page * page;
    ::madvise(arena_ + first, (block.mapped().size - page) / page * page, MADV_DONTNEED);
  }
  log({.entry = Entry::release, .first = start});
}

Block* Card::find(Address address) {
  auto found = blocks_.upper_bound(address);
  if (found == blocks_.begin()) return nullptr;
  Block& block = (--found)->second;
  return address - block.start < block.size ? &block : nullptr;
}

Block Card::block_at(Address address) {
  const std::lock_guard lock(mutex_);
  const Block* block = find(address);
  return block == nullptr ? Block() : *block;
}

void Card::set_content(Address address, Content content) {
  const std::lock_guard lock(mutex_);
  if (Block* block = find(address)) block->content = content;
}

void Card::move(void* to, const void* from, std::size_t size) {
  const std::lock_guard lock(mutex_);
  const Block* source = find(address_of(from));
  Content content = is_on_device(from) ? Content::blank : Content::real;
  if (source != nullptr) content = std::max(source->content, Content::blank);
  if (!is_on_device(to)) {
    if (content >= Content::made_up)
      std::memmove(to, from, size);
    else if (size <= kLargestZeroed)
      std::memset(to, 0, size);
    return;
  }
  Block* target = find(address_of(to));
  if (target == nullptr || target->size > kLargestValued || to == from) return;
  if (content >= Content::made_up) std::memmove(to, from, size);
  // A block that is written piece by piece is no better than its worst piece.
  constexpr std::size_t kAllocatorRounding = 512;
  const bool whole = size + kAllocatorRounding > target->size || target->content == Content::unwritten;
  target->content = whole ? content : std::min(content, target->content);
}

}  // namespace meshplan::virtual_gpu
