// Faults for the worker's tests. MESHPLAN_VIRTUAL_FAULT is a kind, a colon and a count:
//
//   hang:N   the first kernel of the default stream after the Nth NCCL call never ends;
//   wait:N   the Nth NCCL call never ends, as when another rank does not come;
//   error:N  the same, and NCCL reports an error in the background.
#pragma once

#include <cstdint>

namespace meshplan::virtual_gpu {

void note_nccl_call(const void* stream);
void note_kernel(const void* stream);
void note_record(const void* event, const void* stream);
void note_wait(const void* stream, const void* event);

[[nodiscard]] bool is_pending(const void* event);
[[nodiscard]] bool has_nccl_error();

// These never return if what they wait for is stuck.
void await_stream(const void* stream);
void await_event(const void* event);

}  // namespace meshplan::virtual_gpu
