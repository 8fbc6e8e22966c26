// Keeps a rank honest about being alive, and finds who is at fault when the run stops moving.
//
// A failed collective does not say which rank failed it. So the rank that notices raises an alarm in the
// store, every rank that is still alive answers with what it is doing, and those that do not, or that are not
// waiting for anyone, are named.
#pragma once

#include <atomic>
#include <mutex>

#include "exec/worker/runtime/backends.hpp"
#include "model/protocol/measurement.hpp"

namespace meshplan::worker {

class Watchdog {
 public:
  // From here on the driver gets a pulse, and the process ends if it makes no progress for `timeout`.
  Watchdog(RankConfig place, Count ranks, Seconds timeout);

  // Meets the other ranks, and ends the process if any is missing or has another fingerprint.
  StorePtr join(const std::string& fingerprint);

  // Progress, and whether what comes next is a wait for other ranks.
  void tick(bool waiting) {
    waiting_ = waiting;
    ++ticks_;
  }

  void report(const Event& event);

  // Each ends the process. `fail` is for a fault of this rank's own, and `stall` for one that may be
  // another's.
  [[noreturn]] void fail(const std::string& what);
  [[noreturn]] void stall(const std::string& symptom);
  [[noreturn]] void finish();

 private:
  [[noreturn]] void end(const std::string& message);
  void pulse();
  void answer_alarms(const StorePtr& store);
  [[nodiscard]] std::string roll_call(const std::string& symptom);

  RankConfig place_;
  Count ranks_;
  Seconds timeout_;
  std::atomic<Count> ticks_ = 0;
  std::atomic<bool> waiting_ = true;
  std::atomic<bool> ending_ = false;
  std::atomic<c10d::Store*> store_ = nullptr;  // a connection of the watch's own, never closed
  std::mutex reporting_;
};

}  // namespace meshplan::worker
