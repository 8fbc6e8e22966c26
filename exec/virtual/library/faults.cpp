#include "exec/virtual/library/faults.hpp"

#include <unistd.h>

#include <set>

#include "exec/virtual/library/card.hpp"

namespace meshplan::virtual_gpu {
namespace {

struct Stuck {
  std::mutex mutex;
  std::uint64_t calls = 0;
  bool has_come = false;
  std::set<std::uint32_t> streams;
  std::set<const void*> events;
};

Stuck& stuck_work() {
  static auto* const stuck = new Stuck;
  return *stuck;
}

// Without a fault nothing is locked or kept.
template <class Use>
bool with_stuck(Use use) {
  if (part().fault.empty()) return false;
  const std::lock_guard lock(stuck_work().mutex);
  return use(stuck_work());
}

void await(bool is_stuck) {
  if (!is_stuck) return;
  for (;;) ::pause();
}

}  // namespace

void note_nccl_call(const void* stream) {
  with_stuck([&](Stuck& stuck) {
    const std::string& fault = part().fault;
    if (std::to_string(++stuck.calls) != fault.substr(fault.find(':') + 1)) return false;
    if (!fault.starts_with("hang")) stuck.streams.insert(stream_id(stream));
    return stuck.has_come = true;
  });
}

void note_kernel(const void* stream) {
  with_stuck([&](Stuck& stuck) {
    return stuck.has_come && part().fault.starts_with("hang") && stream_id(stream) == 0 &&
           stuck.streams.insert(0).second;
  });
}

void note_record(const void* event, const void* stream) {
  with_stuck([&](Stuck& stuck) {
    return stuck.streams.contains(stream_id(stream)) && stuck.events.insert(event).second;
  });
}

void note_wait(const void* stream, const void* event) {
  with_stuck([&](Stuck& stuck) {
    return stuck.events.contains(event) && stuck.streams.insert(stream_id(stream)).second;
  });
}

bool is_pending(const void* event) {
  return with_stuck([&](const Stuck& stuck) { return stuck.events.contains(event); });
}

bool has_nccl_error() {
  return with_stuck([](const Stuck& stuck) { return stuck.has_come && part().fault.starts_with("error"); });
}

void await_stream(const void* stream) {
  await(with_stuck([&](const Stuck& stuck) { return stuck.streams.contains(stream_id(stream)); }));
}

void await_event(const void* event) { await(is_pending(event)); }

}  // namespace meshplan::virtual_gpu
