// The expected values follow by hand from the rules of c10/cuda/CUDACachingAllocator.cpp.
#include "sim/engine/allocator.hpp"

#include <gtest/gtest.h>

namespace meshplan {
namespace {

constexpr Bytes kRoomy = 1024 * kGiB;

TEST(Allocator, GivesEachSizeOfRequestItsSegment) {
  for (const auto& [request, segment] : {std::pair{kByte, 2 * kMiB},
                                         {kMiB, 2 * kMiB},
                                         {1.5 * kMiB, 20 * kMiB},
                                         {10 * kMiB, 10 * kMiB},
                                         {31 * kMiB, 32 * kMiB}}) {
    CachingAllocator allocator(Allocator::native, kRoomy);
    allocator.allocate(request);
    EXPECT_EQ(allocator.peak_reserved(), segment);
  }
}

TEST(Allocator, TakesTheSmallestBlockThatFits) {
  CachingAllocator allocator(Allocator::native, kRoomy);
  const auto large = allocator.allocate(100 * kMiB);
  const auto small = allocator.allocate(40 * kMiB);
  const Count wanted = allocator.address(small);
  allocator.free(large);
  allocator.free(small);
  EXPECT_EQ(allocator.address(allocator.allocate(30 * kMiB)), wanted);
}

TEST(Allocator, JoinsFreeNeighboursButNotStreams) {
  CachingAllocator allocator(Allocator::native, kRoomy);
  allocator.free(allocator.allocate(90 * kMiB));
  const std::array thirds{allocator.allocate(30 * kMiB), allocator.allocate(30 * kMiB),
                          allocator.allocate(30 * kMiB)};
  for (const int index : {0, 2, 1}) allocator.free(thirds.at(index));
  allocator.free(allocator.allocate(90 * kMiB));
  EXPECT_EQ(allocator.peak_reserved(), 90 * kMiB);
  allocator.allocate(90 * kMiB, AllocatorStream::gather);
  EXPECT_EQ(allocator.peak_reserved(), 180 * kMiB);
}

// A tensor of 200 MiB follows one of 100 MiB, whose block a small one may have split.
Bytes reserved_for_growth(Allocator kind, Bytes room, bool splits) {
  CachingAllocator allocator(kind, room);
  allocator.free(allocator.allocate(100 * kMiB));
  if (splits) allocator.allocate(20 * kMiB);
  allocator.allocate(200 * kMiB);
  return allocator.peak_reserved();
}

TEST(Allocator, ReleasesOnlyWholeSegmentsWhenItMust) {
  EXPECT_EQ(reserved_for_growth(Allocator::native, kRoomy, false), 300 * kMiB);
  EXPECT_EQ(reserved_for_growth(Allocator::native, 220 * kMiB, false), 200 * kMiB);
  EXPECT_EQ(reserved_for_growth(Allocator::native, 220 * kMiB, true), 300 * kMiB);
  EXPECT_EQ(reserved_for_growth(Allocator::expandable, 220 * kMiB, true), 220 * kMiB);
}

}  // namespace
}  // namespace meshplan
