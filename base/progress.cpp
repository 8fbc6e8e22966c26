#include "base/progress.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/messages/documents.hpp"

namespace meshplan {

Cancelled::Cancelled() : Error(msg::progress_cancelled) {}

void Progress::check() const {
  if (stop.stop_requested()) throw Cancelled();
}

Count Progress::thread_count() const {
  return threads > 0 ? threads : std::max(1U, std::thread::hardware_concurrency());
}

Pool::Pool(Count threads) {
  const auto work = [this](const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (added_.wait(lock, stop, [&] { return !tasks_.empty(); }) && !stop.stop_requested()) {
      std::packaged_task<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
  };
  for (Count i = 0; i < threads; ++i) threads_.emplace_back(work);
}

void Pool::add(std::packaged_task<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  added_.notify_one();
}

void in_parallel(Count count, const Progress& progress, const std::function<void(Count)>& work) {
  std::vector<std::exception_ptr> errors(count);
  std::atomic<Count> next = 0;
  std::mutex mutex;
  Count done = 0;
  const auto take = [&] {
    for (Count index = next++; index < count; index = next++) {
      try {
        progress.check();
        work(index);
        const std::scoped_lock lock(mutex);
        if (progress.report) progress.report(++done, count);
      } catch (...) {
        errors[index] = std::current_exception();
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (Count i = 1; i < std::min(count, progress.thread_count()); ++i) others.emplace_back(take);
    take();
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace meshplan
