// c10d's backends and stores, each behind a function so that its heavy header is compiled once.
#pragma once

#include <c10/util/intrusive_ptr.h>

#include <chrono>

#include "model/protocol/request.hpp"

namespace c10d {
class Backend;
class Store;
}  // namespace c10d

namespace meshplan::worker {

using StorePtr = c10::intrusive_ptr<c10d::Store>;
using BackendPtr = c10::intrusive_ptr<c10d::Backend>;

// The watchdog names the rank at fault, so c10d's own timeouts must come well after its deadline.
inline std::chrono::milliseconds c10d_timeout(Seconds timeout) {
  return std::chrono::milliseconds(static_cast<Count>((2 * timeout + kMinute) / kMillisecond));
}

BackendPtr gloo_backend(const StorePtr& store, int index, int size, Seconds timeout, bool loopback);
BackendPtr nccl_backend(const StorePtr& store, int index, int size, Seconds timeout);

// What NCCL has reported in the background, if anything.
std::optional<std::string> nccl_error();

}  // namespace meshplan::worker
