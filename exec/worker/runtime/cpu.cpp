// A process as a device: threads for side streams, and an allocator that counts every tensor.
#include <c10/core/CPUAllocator.h>
#include <malloc.h>
#include <torch/version.h>

#include <atomic>
#include <chrono>
#include <climits>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <future>
#include <thread>

#include "base/text.hpp"
#include "exec/worker/runtime/device.hpp"

namespace meshplan::worker {
namespace {

class ThreadStream final : public SideStream {
 public:
  explicit ThreadStream(std::function<void()> setup) {
    // The thread is detached, because it may be blocked on a dead peer when the process gives up.
    std::thread([queue = queue_, setup = std::move(setup)] {
      setup();
      for (;;) queue->take()();
    }).detach();
  }

  Pending submit(std::function<void()> work) override {
    auto held = std::make_shared<std::function<void()>>(std::move(work));
    std::packaged_task<void()> task([work = held.get()] { (*work)(); });
    const std::shared_future<void> done = task.get_future().share();
    {
      const std::scoped_lock lock(queue_->mutex);
      queue_->tasks.push_back(std::move(task));
    }
    queue_->ready.notify_one();
    return [done, held] { done.get(); };
  }

 private:
  struct Queue {
    std::mutex mutex;
    std::condition_variable ready;
    std::deque<std::packaged_task<void()>> tasks;

    std::packaged_task<void()> take() {
      std::unique_lock lock(mutex);
      ready.wait(lock, [&] { return !tasks.empty(); });
      std::packaged_task<void()> task = std::move(tasks.front());
      tasks.pop_front();
      return task;
    }
  };

  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
};

// Each block starts with its size, padded to the alignment that ATen's vector code wants.
constexpr std::size_t kHeader = 64;

class CountingAllocator final : public c10::Allocator {
 public:
  static inline std::atomic<std::size_t> allocated;
  static inline std::atomic<std::size_t> peak;
  static inline std::size_t limit = SIZE_MAX;

  c10::DataPtr allocate(std::size_t bytes) override {
    const std::size_t total = allocated += bytes;
    void* block = nullptr;
    if (total > limit || ::posix_memalign(&block, kHeader, kHeader + bytes) != 0) {
      allocated -= bytes;
      const auto shown = [](std::size_t count) { return format_bytes(Bytes(static_cast<double>(count))); };
      throw OutOfMemory("it asked for " + shown(bytes) + " with " + shown(total - bytes) + " of " +
                        shown(limit) + " in use");
    }
    for (std::size_t seen = peak; total > seen && !peak.compare_exchange_weak(seen, total);) {
    }
    *static_cast<std::size_t*>(block) = bytes;
    void* data = static_cast<char*>(block) + kHeader;
    return {data, data, release, c10::kCPU};
  }

  c10::DeleterFnPtr raw_deleter() const override { return release; }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

 private:
  static void release(void* data) {
    if (data == nullptr) return;
    void* block = static_cast<char*>(data) - kHeader;
    allocated -= *static_cast<std::size_t*>(block);
    std::free(block);
  }
};

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(const RankConfig& config) {
    static CountingAllocator allocator;
    CountingAllocator::limit = static_cast<std::size_t>(config.memory_limit.value());
    c10::SetCPUAllocator(&allocator, UINT8_MAX);
    // Keep freed blocks, as CUDA's allocator does. Otherwise every large tensor is page-faulted in afresh.
    ::mallopt(M_MMAP_MAX, 0);
    ::mallopt(M_TRIM_THRESHOLD, INT_MAX);
  }

  c10::Device id() const override { return c10::kCPU; }
  Versions versions() const override { return {TORCH_VERSION}; }
  std::unique_ptr<SideStream> side_stream() override { return thread_stream(); }
  void synchronise() override {}
  void mark(bool /*waits_for_others*/) override { marks_.push_back(std::chrono::steady_clock::now()); }

  std::vector<Seconds> take_marks() override {
    std::vector<Seconds> offsets;
    offsets.reserve(marks_.size());
    for (const auto mark : marks_)
      offsets.emplace_back(std::chrono::duration<double>(mark - marks_.front()).count());
    marks_.clear();
    return offsets;
  }

  void reset_peak() override { CountingAllocator::peak = CountingAllocator::allocated.load(); }

  MemoryReading memory() override {
    const Bytes peak(static_cast<double>(CountingAllocator::peak));
    return {Bytes(static_cast<double>(CountingAllocator::allocated)), peak, peak, {}};
  }

  void* host_memory(std::size_t bytes) override {
    void* block = nullptr;
    if (::posix_memalign(&block, kHeader, bytes) != 0)
      throw OutOfMemory("the host has no room for offloaded state");
    return block;
  }

 private:
  std::vector<std::chrono::steady_clock::time_point> marks_;
};

}  // namespace

std::unique_ptr<SideStream> thread_stream(std::function<void()> setup) {
  return std::make_unique<ThreadStream>(std::move(setup));
}

std::unique_ptr<Device> cpu_device(const RankConfig& config) { return std::make_unique<CpuDevice>(config); }

}  // namespace meshplan::worker
