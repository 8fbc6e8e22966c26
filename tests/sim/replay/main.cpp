// Reads lines of "ADDRESS BYTES", where 0 bytes frees, and prints the most bytes that the allocator reserved.
#include <iostream>
#include <map>

#include "sim/engine/allocator.hpp"

int main(int argc, char** /*argv*/) try {
  using namespace meshplan;
  CachingAllocator allocator(argc > 1 ? Allocator::expandable : Allocator::native, 1024 * kGiB);
  std::map<Count, CachingAllocator::Handle> live;
  for (Count address = 0, bytes = 0; std::cin >> address >> bytes;) {
    if (bytes > 0) {
      live[address] = allocator.allocate(real(bytes) * kByte);
    } else {
      allocator.free(live.at(address));
    }
  }
  std::cout << static_cast<Count>(allocator.peak_reserved() / kByte) << '\n';
} catch (const std::exception&) {
  return 1;
}
