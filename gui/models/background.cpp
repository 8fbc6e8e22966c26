#include "gui/models/background.hpp"

#include <chrono>
#include <utility>

namespace meshplan::gui {

Background::Background() {
  wake_.setSingleShot(true);
  QObject::connect(&wake_, &QTimer::timeout, &wake_, [this] { deliver(); });
}

void Background::post(const std::stop_token& stop, Reply reply) {
  const std::scoped_lock lock(mutex_);
  inbox_.emplace_back([stop, reply = std::move(reply)] {
    if (!stop.stop_requested()) reply();
  });
  QMetaObject::invokeMethod(&wake_, "start", Qt::QueuedConnection);
}

void Background::deliver() {
  std::unique_lock lock(mutex_);
  const std::deque<Reply> replies = std::exchange(inbox_, {});
  lock.unlock();
  for (const Reply& reply : replies) reply();
}

void Background::stop() {
  latest_.request_stop();
  is_busy_ = false;
}

// Each gets a thread of its own, so that work which waits for the hub holds up no other.
void Background::start(Work work, OnError on_error) {
  stop();
  latest_ = {};
  is_busy_ = true;
  running_.remove_if([](const std::future<void>& each) {
    return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  running_.push_back(std::async(std::launch::async, [this, stop = latest_.get_token(), work = std::move(work),
                                                     on_error = std::move(on_error)] {
    const Post post = std::bind_front(&Background::post, this, stop);
    try {
      work(stop, post);
    } catch (const InputError& error) {
      post([on_error, error] { on_error(error); });
    } catch (const std::exception& error) {
      post([on_error, message = message_of(error)] { on_error(InputError(message)); });
    }
    post([this] { is_busy_ = false; });
  }));
}

}  // namespace meshplan::gui
