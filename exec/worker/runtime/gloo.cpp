// The wheel ships no Gloo headers, so the system's stand in. They may be of another version: no gloo:: class
// may be used here, only passed along.
#include <sched.h>

#include <cstdlib>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>

#include "exec/worker/runtime/backends.hpp"

namespace meshplan::worker {
namespace {

// Gloo's socket thread spins while another thread holds a connection's lock. If it has preempted that
// thread, both are stuck until the scheduler's next tick, and a small collective takes milliseconds. A batch
// thread preempts nobody, and inherits that policy from the thread that starts it.
auto socket_device(const char* interface) {
  using Gloo = c10d::ProcessGroupGloo;
  const sched_param none{};
  const bool batch =
      ::sched_getscheduler(0) == SCHED_OTHER && ::sched_setscheduler(0, SCHED_BATCH, &none) == 0;
  auto device =
      interface != nullptr ? Gloo::createDeviceForInterface(interface) : Gloo::createDefaultDevice();
  if (batch) ::sched_setscheduler(0, SCHED_OTHER, &none);
  return device;
}

}  // namespace

BackendPtr gloo_backend(const StorePtr& store, int index, int size, Seconds timeout, bool loopback) {
  using Gloo = c10d::ProcessGroupGloo;
  const char* interface = loopback ? "lo" : std::getenv("GLOO_SOCKET_IFNAME");
  // One device, and so one thread for the sockets, serves every group.
  static const auto kDevice = socket_device(interface);
  const auto options = Gloo::Options::create(c10d_timeout(timeout));
  options->devices.push_back(kDevice);
  return c10::make_intrusive<Gloo>(store, index, size, options);
}

}  // namespace meshplan::worker
