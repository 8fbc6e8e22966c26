// What differs between a CPU process and a GPU. Everything above this is one code path.
#pragma once

#include <c10/core/Device.h>

#include <chrono>
#include <functional>
#include <memory>
#include <stdexcept>

#include "model/protocol/measurement.hpp"
#include "model/protocol/request.hpp"

namespace meshplan::worker {

using Instant = std::chrono::steady_clock::time_point;

inline Seconds since(Instant start) {
  return Seconds(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

// Call it to make compute wait for work that a side stream was given. It rethrows what that work threw.
using Pending = std::function<void()>;

// Runs work in order, beside compute: a thread, or a CUDA stream.
class SideStream {
 public:
  virtual ~SideStream() = default;

  // The work sees all that compute has been asked to do so far. Its captures live until the wait.
  virtual Pending submit(std::function<void()> work) = 0;
};

std::unique_ptr<SideStream> thread_stream(std::function<void()> setup = [] {});

struct MemoryReading {
  Bytes allocated;
  Bytes peak_allocated;
  Bytes peak_reserved;
  Bytes device;  // This is the driver's figure, and is zero on a CPU.
};

// How far a device has come through its marks, where it runs behind the host.
struct DeviceProgress {
  Count marks = 0;  // It has passed this many since the process began.
  std::optional<bool>
      waiting;  // Whether it waits for other ranks. It is unknown once the device has caught up.
};

class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual c10::Device id() const = 0;
  [[nodiscard]] virtual Versions versions() const = 0;
  virtual std::unique_ptr<SideStream> side_stream() = 0;
  virtual void synchronise() = 0;

  // Notes the time at which compute gets here. `take_marks` waits, and gives each as an offset from the
  // first.
  virtual void mark(bool waits_for_others = false) = 0;
  virtual std::vector<Seconds> take_marks() = 0;

  // Another thread may ask.
  virtual DeviceProgress progress() { return {}; }

  // Runs work on the host, after what the current stream has been given so far. It must not call the device.
  virtual void on_host(const std::function<void()>& work) { work(); }

  virtual void release_cache() {}
  virtual void reset_peak() = 0;
  virtual MemoryReading memory() = 0;

  // Memory for offloaded state, which the readings leave out. It lasts as long as the process.
  virtual void* host_memory(std::size_t bytes) = 0;
};

class OutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::unique_ptr<Device> cpu_device(const RankConfig& config);

// Throws where there is no usable GPU, or the worker was built without CUDA.
std::unique_ptr<Device> cuda_device(const RankConfig& config, Transport transport);

}  // namespace meshplan::worker
