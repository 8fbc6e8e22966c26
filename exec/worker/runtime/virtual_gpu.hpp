// What the worker tells the virtual GPU, whose log the tests replay.
#pragma once

namespace meshplan::worker {

// Logs the memory that each of this thread's operations reads and writes. On any other device it does
// nothing.
void report_to_virtual_gpu();

// Writes the log out, since the process ends without unwinding.
void flush_virtual_gpu();

}  // namespace meshplan::worker
