#pragma once

#include <cstdlib>
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace meshplan {

// A search frees and takes the same megabytes thousands of times, and glibc would hand them back to the
// kernel each time. Only a program's main() should call this.
inline void keep_freed_memory() {
#ifdef __GLIBC__
  constexpr int kKept = 32 << 20;  // In bytes, this is glibc's limit on M_MMAP_THRESHOLD.
  ::mallopt(M_MMAP_THRESHOLD, kKept);
  ::mallopt(M_TRIM_THRESHOLD, kKept);
#endif
}

// What one thread has freed, glibc does not lend to another, so a search on many hands it back when it ends.
inline void release_freed_memory() {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

}  // namespace meshplan
