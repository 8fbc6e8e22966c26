// How a front end follows and stops a long answer, and the threads that work on it.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <stop_token>
#include <thread>
#include <vector>

#include "base/error.hpp"

namespace meshplan {

struct Progress {
  std::function<void(Count done, Count total)> report;  // Any thread may call it, but only one at a time.
  std::stop_token stop;
  unsigned threads = 0;  // Zero means every core. No answer depends on the number.

  void check() const;  // Throws Cancelled once a stop is requested.
  [[nodiscard]] Count thread_count() const;
};

class Cancelled : public Error {
 public:
  Cancelled();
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
