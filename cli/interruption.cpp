#include "cli/interruption.hpp"

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>

namespace meshplan::cli {
namespace {

constexpr std::chrono::milliseconds kWatchInterval{20};

std::atomic<bool> has_sigint = false;

}  // namespace

Interruption::Interruption()
    : before_(std::signal(SIGINT, [](int /*signal*/) { has_sigint = true; })),
      watcher_([this](const std::stop_token& ended) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any never;
        while (!ended.stop_requested()) {
          if (never.wait_for(lock, ended, kWatchInterval, [] { return has_sigint.load(); })) {
            source_.request_stop();
            return;
          }
        }
      }) {}

Interruption::~Interruption() { static_cast<void>(std::signal(SIGINT, before_)); }

}  // namespace meshplan::cli
