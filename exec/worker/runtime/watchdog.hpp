// Tells the driver that a rank is alive, and finds who is at fault when the run stops moving.
//
// A failed collective does not say which rank failed it. So the rank that notices raises an alarm in the
// store, every rank that is still alive answers with what it is doing, and those that do not, or that are not
// waiting for anyone, are named.
#pragma once

#include <atomic>
#include <mutex>

#include "exec/worker/runtime/backends.hpp"
#include "exec/worker/runtime/device.hpp"

namespace meshplan::worker {

class Watchdog {
 public:
  // From here on the driver gets heartbeats, and the process ends if it makes no progress for `timeout`.
  Watchdog(RankConfig config, Count ranks, Seconds timeout);

  // Meets the other ranks, and ends the process if any is missing or has another fingerprint.
  StorePtr join(const std::string& fingerprint);

  // Notes progress, and whether what comes next is a wait for other ranks.
  void tick(bool waiting) {
    waiting_ = waiting;
    ++ticks_;
  }

  // A device that runs behind the host tells better where the rank is.
  void watch(Device& device) { device_ = &device; }

  // Notes progress of work in the background.
  void tick() { ++ticks_; }

  void report(const Event& event);

  // Each ends the process. `fail` is for a fault of this rank's own, and `stall` for one that may be
  // another's.
  [[noreturn]] void fail(const std::string& what);
  [[noreturn]] void stall(const std::string& symptom);
  [[noreturn]] void finish();

 private:
  [[noreturn]] void end(const std::string& message);
  [[nodiscard]] const char* activity() const;
  [[nodiscard]] std::string agree_on_attempt(c10d::Store& store) const;
  void send_heartbeats();
  void answer_alarms(const StorePtr& store);
  [[nodiscard]] std::string diagnose(const std::string& symptom);

  RankConfig config_;
  Count ranks_;
  Seconds timeout_;
  std::atomic<Count> ticks_ = 0;
  std::atomic<bool> waiting_ = true;
  std::atomic<Device*> device_ = nullptr;
  std::atomic<bool> device_computes_ = false;
  std::atomic<bool> device_waits_ = false;
  std::atomic<bool> ending_ = false;
  std::atomic<c10d::Store*> store_ = nullptr;  // The watchdog's own connection is never closed.
  std::mutex reporting_;
};

}  // namespace meshplan::worker
