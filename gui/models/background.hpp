// Work off the UI thread, of which only the latest is heard from.
#pragma once

#include <QTimer>
#include <deque>
#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <stop_token>

#include "base/error.hpp"

namespace meshplan::gui {

class Background {
 public:
  using Reply = std::function<void()>;
  // Runs a reply on the UI thread, unless other work has started since.
  using Post = std::function<void(Reply)>;
  using Work = std::function<void(const std::stop_token&, const Post&)>;
  using OnError = std::function<void(const InputError&)>;

  Background();
  ~Background() { stop(); }
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  // Whatever the work throws reaches `on_error` as a reply would.
  void start(Work work, OnError on_error);
  void stop();

  // It stays true until the last reply has run.
  [[nodiscard]] bool is_busy() const { return is_busy_; }

 private:
  void post(const std::stop_token& stop, Reply reply);
  void deliver();

  // Replies cross threads under a lock of our own, which TSan can see. The timer only wakes the UI thread.
  std::mutex mutex_;
  std::deque<Reply> inbox_;
  QTimer wake_;
  std::stop_source latest_;
  bool is_busy_ = false;
  std::list<std::future<void>> running_;  // They come last, so that they end first.
};

}  // namespace meshplan::gui
