#include "sim/engine/allocator.hpp"

#include <algorithm>

namespace meshplan {
namespace {

// These are PyTorch's, in bytes.
constexpr Count kSmallestBlock = 512;
constexpr Count kLargestSmall = 1 << 20;
constexpr Count kSmallSegment = 2 << 20;
constexpr Count kLargeSegment = 20 << 20;
constexpr Count kSmallestAlone = 10 << 20;  // A request of this size gets a segment that just holds it.

// An expandable segment owns more addresses than any card has bytes.
constexpr Count kExpandableSpan = Count{1} << 56;

Count round_up(Count size, Count unit) { return ceil_div(size, unit) * unit; }
bool is_small(int pool) { return pool % 2 == 0; }
Count page_of(int pool) { return is_small(pool) ? kSmallSegment : kLargeSegment; }

// Mostly few blocks are free at once, and then a scan beats a binary search.
auto place_of(auto& blocks, Count size, Count address) {
  constexpr std::size_t kMostScanned = 16;
  const auto is_before = [&](const auto& block) {
    return block.size < size || (block.size == size && block.address < address);
  };
  return blocks.size() > kMostScanned ? std::ranges::partition_point(blocks, is_before)
                                      : std::ranges::find_if_not(blocks, is_before);
}

}  // namespace

CachingAllocator::Handle CachingAllocator::allocate(Bytes request, AllocatorStream stream) {
  const Count size = round_up(std::max<Count>(1, static_cast<Count>(request / kByte)), kSmallestBlock);
  const int pool = 2 * static_cast<int>(stream) + (size > kLargestSmall ? 1 : 0);
  Handle handle = take_best_fit(pools_[pool], size);
  if (handle == kNone) handle = is_expandable_ ? expand(pool, size) : add_segment(pool, size);
  blocks_[handle].is_free = false;
  const Count rest = blocks_[handle].size - size;
  if (is_small(pool) || is_expandable_ ? rest >= kSmallestBlock : rest > kLargestSmall) split(handle, size);
  return handle;
}

void CachingAllocator::free(Handle handle) {
  blocks_[handle].is_free = true;
  if (const Handle after = blocks_[handle].after; after != kNone && blocks_[after].is_free) {
    unlist(after);
    absorb_next(handle);
  }
  if (const Handle before = blocks_[handle].before; before != kNone && blocks_[before].is_free) {
    unlist(before);
    absorb_next(before);
    handle = before;
  }
  list(handle);
}

CachingAllocator::Handle CachingAllocator::new_block(const Block& block) {
  if (spare_.empty()) {
    blocks_.push_back(block);
    return static_cast<Handle>(blocks_.size()) - 1;
  }
  const Handle handle = spare_.back();
  spare_.pop_back();
  blocks_[handle] = block;
  return handle;
}

CachingAllocator::Handle CachingAllocator::take_best_fit(Pool& pool, Count size) {
  const auto best = place_of(pool.free, size, 0);
  if (best == pool.free.end()) return kNone;
  const Handle handle = best->handle;
  pool.free.erase(best);
  return handle;
}

CachingAllocator::Handle CachingAllocator::add_segment(int pool, Count size) {
  const Count segment = size < kSmallestAlone ? page_of(pool) : round_up(size, kSmallSegment);
  if (is_crowded(segment)) release_free_segments();
  reserved_ += segment;
  peak_reserved_ = std::max(peak_reserved_, reserved_);
  next_address_ += segment;
  return new_block({.address = next_address_ - segment, .size = segment, .pool = pool});
}

CachingAllocator::Handle CachingAllocator::expand(int pool, Count size) {
  Handle& last = pools_[pool].last;
  if (last == kNone) {
    last = new_block({.address = pool * kExpandableSpan, .pool = pool});
  } else if (!blocks_[last].is_free) {
    const Handle end = new_block({blocks_[last].address + blocks_[last].size, 0, last, kNone, pool});
    blocks_[last].after = end;
    last = end;
  }
  const Count more = round_up(std::max<Count>(0, size - blocks_[last].size), page_of(pool));
  blocks_[last].size += more;
  blocks_[last].is_free = false;
  // Pages that it would unmap are counted out, and not tracked.
  const Count beyond = (blocks_[last].size - size) / page_of(pool) * page_of(pool);
  const Count returned = is_crowded(more) ? free_pages() + beyond : 0;
  const Count over = reserved_ + more - std::max(peak_reserved_, static_cast<Count>(room_ / kByte));
  reserved_ += more;
  peak_reserved_ = std::max(peak_reserved_, reserved_ - std::clamp<Count>(over, 0, returned));
  return last;
}

void CachingAllocator::split(Handle handle, Count size) {
  const Block whole = blocks_[handle];
  const Handle rest =
      new_block({whole.address + size, whole.size - size, handle, whole.after, whole.pool, true});
  if (whole.after != kNone) blocks_[whole.after].before = rest;
  blocks_[handle].size = size;
  blocks_[handle].after = rest;
  if (pools_[whole.pool].last == handle) pools_[whole.pool].last = rest;
  list(rest);
}

void CachingAllocator::list(Handle handle) {
  const Block& block = blocks_[handle];
  Pool& pool = pools_[block.pool];
  if (handle != pool.last)
    pool.free.insert(place_of(pool.free, block.size, block.address), {block.size, block.address, handle});
}

void CachingAllocator::unlist(Handle handle) {
  const Block& block = blocks_[handle];
  Pool& pool = pools_[block.pool];
  if (handle != pool.last) pool.free.erase(place_of(pool.free, block.size, block.address));
}

void CachingAllocator::absorb_next(Handle handle) {
  Block& block = blocks_[handle];
  const Handle next = block.after;
  block.size += blocks_[next].size;
  block.after = blocks_[next].after;
  if (block.after != kNone) blocks_[block.after].before = handle;
  if (pools_[block.pool].last == next) pools_[block.pool].last = handle;
  spare_.push_back(next);
}

void CachingAllocator::release_free_segments() {
  for (Pool& pool : pools_) {
    std::erase_if(pool.free, [&](const FreeBlock& each) {
      const Block& block = blocks_[each.handle];
      if (block.before != kNone || block.after != kNone) return false;
      reserved_ -= each.size;
      spare_.push_back(each.handle);
      return true;
    });
  }
}

bool CachingAllocator::is_crowded(Count more) const {
  return real(reserved_ + more) > std::max(room_ / kByte, real(peak_reserved_));
}

Count CachingAllocator::free_pages() const {
  Count bytes = 0;
  const auto add = [&](const Block& block) {
    const Count page = page_of(block.pool);
    const Count offset = block.address % kExpandableSpan;
    if (block.is_free)
      bytes += std::max<Count>(0, (offset + block.size) / page * page - round_up(offset, page));
  };
  for (const Pool& pool : pools_) {
    for (const FreeBlock& each : pool.free) add(blocks_[each.handle]);
    if (pool.last != kNone) add(blocks_[pool.last]);
  }
  return bytes;
}

}  // namespace meshplan
