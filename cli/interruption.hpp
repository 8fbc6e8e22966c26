// Ctrl-C as a request to stop, so that a command can unwind and say what it has.
#pragma once

#include <stop_token>
#include <thread>

namespace meshplan::cli {

// While it lives, SIGINT stops its token and not the process.
class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  void (*before_)(int);
  std::stop_source source_;
  std::jthread watcher_;  // A signal handler may not ask for the stop itself.
};

}  // namespace meshplan::cli
