// PyTorch's CUDA caching allocator (c10/cuda/CUDACachingAllocator.cpp), without the memory.
#pragma once

#include <array>
#include <vector>

#include "model/training/stack.hpp"

namespace meshplan {

// A freed block serves only the stream that it was allocated on.
enum class AllocatorStream : std::uint8_t { compute, gather, reduce };
constexpr auto enum_names(AllocatorStream /*tag*/) { return names("compute", "gather", "reduce"); }

class CachingAllocator {
 public:
  using Handle = int;

  // Past `room`, it gives back what it can before it asks for more. It never fails, so its peak says what a
  // card must have.
  CachingAllocator(Allocator kind, Bytes room) : is_expandable_(kind == Allocator::expandable), room_(room) {}

  Handle allocate(Bytes request, AllocatorStream stream = AllocatorStream::compute);
  void free(Handle handle);

  // Each segment has addresses of its own, above those of the earlier ones.
  [[nodiscard]] Count address(Handle handle) const { return blocks_[handle].address; }
  [[nodiscard]] Bytes peak_reserved() const { return Bytes(real(peak_reserved_)); }

 private:
  static constexpr Handle kNone = -1;

  struct Block {
    Count address = 0;
    Count size = 0;
    Handle before = kNone;  // These are its neighbours in the segment.
    Handle after = kNone;
    int pool = 0;
    bool is_free = false;
  };
  struct FreeBlock {
    Count size = 0;
    Count address = 0;
    Handle handle = kNone;
  };
  struct Pool {
    std::vector<FreeBlock> free;  // They are in order of size, and then of address.
    Handle last = kNone;          // An expandable segment grows at this block, which is not among them.
  };

  Handle new_block(const Block& block);
  Handle take_best_fit(Pool& pool, Count size);
  Handle add_segment(int pool, Count size);
  Handle expand(int pool, Count size);
  void split(Handle handle, Count size);
  void list(Handle handle);
  void unlist(Handle handle);
  void absorb_next(Handle handle);
  void release_free_segments();
  [[nodiscard]] bool is_crowded(Count more) const;
  [[nodiscard]] Count free_pages() const;

  bool is_expandable_;
  Bytes room_;
  std::vector<Block> blocks_;
  std::vector<Handle> spare_;  // These entries of `blocks_` are not in use.
  std::array<Pool, 2 * kEnumNames<AllocatorStream>.size()>
      pools_;  // Each stream has a small and a large one.
  Count next_address_ = 0;
  Count reserved_ = 0;
  Count peak_reserved_ = 0;
};

}  // namespace meshplan
