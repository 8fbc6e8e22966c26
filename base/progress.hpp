// How a front end follows and stops a long answer, and the threads that work on it.
#pragma once

#include <functional>
#include <stdexcept>
#include <stop_token>

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>
#include <vector>
#include "base/units.hpp"

namespace meshplan {

struct Progress {
  std::function<void(Count done, Count total)> report;  // from any thread, one call at a time
  std::stop_token stop;
  unsigned threads = 0;  // 0 for every core. No answer depends on it

  void check() const;  // throws Cancelled once a stop is requested
  [[nodiscard]] Count thread_count() const;
};

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("the search was cancelled") {}
};

// Threads that take tasks in order. Those that have not begun when it ends are dropped.
class Pool {
 public:
  explicit Pool(Count threads);

  void add(std::packaged_task<void()> task);

 private:
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<std::packaged_task<void()>> tasks_;
  std::vector<std::jthread> threads_;
};

// Calls `work` with every index below `count`. Of the exceptions, that of the lowest index is thrown.
void in_parallel(Count count, const Progress& progress, const std::function<void(Count)>& work);

}  // namespace meshplan
