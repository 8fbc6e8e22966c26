// A GPU as a device: CUDA streams, events for marks, and NCCL.
#include "exec/worker/runtime/backends.hpp"
#include "exec/worker/runtime/device.hpp"

#ifdef USE_C10D_NCCL

#include <ATen/Context.h>
#include <ATen/cuda/CUDAEvent.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>
#include <dlfcn.h>
#include <torch/version.h>

#include <deque>
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>

namespace meshplan::worker {
namespace {

// A collective's wait() makes the current stream wait, not the host, so work here returns at once.
class CudaSideStream final : public SideStream {
 public:
  Pending submit(std::function<void()> work) override {
    at::cuda::CUDAEvent ready;
    ready.record(c10::cuda::getCurrentCUDAStream());
    ready.block(stream_);
    {
      const c10::cuda::CUDAStreamGuard on_side_stream(stream_);
      work();
    }
    auto done = std::make_shared<at::cuda::CUDAEvent>();
    done->record(stream_);
    return [done, work = std::move(work)] { done->block(c10::cuda::getCurrentCUDAStream()); };
  }

 private:
  c10::cuda::CUDAStream stream_ = c10::cuda::getStreamFromPool(/*isHighPriority=*/true);
};

struct NcclGroups {
  std::mutex mutex;
  std::vector<c10::intrusive_ptr<c10d::ProcessGroupNCCL>> all;
};

NcclGroups& nccl_groups() {
  static NcclGroups groups;
  return groups;
}

class CudaDevice final : public Device {
 public:
  CudaDevice(c10::DeviceIndex index, Transport transport) : index_(index), transport_(transport) {
    at::globalContext().lazyInitDevice(c10::kCUDA);
    c10::cuda::set_device(index_);
    // By default cuDNN would run fp32 convolutions in TF32, and a variable can make cuBLAS do so.
    at::globalContext().setAllowTF32CuDNN(false);
    at::globalContext().setAllowTF32CuBLAS(false);
  }

  c10::Device id() const override { return {c10::kCUDA, index_}; }

  Versions versions() const override {
    // CUDA writes its version as 1000 x major + 10 x minor.
    return {TORCH_VERSION, c10::str(CUDART_VERSION / 1000, ".", CUDART_VERSION % 1000 / 10),
            c10d::getNcclVersion()};
  }

  std::unique_ptr<SideStream> side_stream() override {
    // Gloo blocks the host. Its threads share the default stream with compute, so their copies stay in order.
    if (transport_ == Transport::gloo)
      return thread_stream([index = index_] { c10::cuda::set_device(index); });
    return std::make_unique<CudaSideStream>();
  }

  void synchronise() override { c10::cuda::getCurrentCUDAStream().synchronize(); }

  void mark(bool waits_for_others) override {
    const std::scoped_lock lock(marking_);
    if (used_ == marks_.size()) marks_.emplace_back(cudaEventDefault);
    waits_.resize(marks_.size());
    waits_[used_] = waits_for_others;
    marks_[used_++].record(c10::cuda::getCurrentCUDAStream());
  }

  DeviceProgress progress() override {
    // The thread that computes may be stuck inside a call.
    const std::unique_lock lock(marking_, std::try_to_lock);
    if (!lock) return last_progress_;
    while (passed_ < used_ && cudaEventQuery(marks_[passed_].event()) == cudaSuccess) ++passed_;
    last_progress_ = {.marks = taken_ + static_cast<Count>(passed_)};
    if (passed_ > 0 && passed_ < used_) last_progress_.waiting = waits_[passed_ - 1];
    return last_progress_;
  }

  void on_host(const std::function<void()>& work) override {
    const auto run = [](void* held) {
      (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(held)))();
    };
    C10_CUDA_CHECK(
        cudaLaunchHostFunc(c10::cuda::getCurrentCUDAStream(), run, new std::function<void()>(work)));
  }

  void release_cache() override { c10::cuda::CUDACachingAllocator::emptyCache(); }

  std::vector<Seconds> take_marks() override {
    synchronise();
    std::vector<Seconds> offsets;
    offsets.reserve(used_);
    for (std::size_t i = 0; i < used_; ++i)
      offsets.push_back(marks_.front().elapsed_time(marks_[i]) * kMillisecond);
    const std::scoped_lock lock(marking_);
    taken_ += static_cast<Count>(used_);
    used_ = passed_ = 0;
    return offsets;
  }

  void reset_peak() override { c10::cuda::CUDACachingAllocator::resetPeakStats(index_); }

  MemoryReading memory() override {
    const auto stats = c10::cuda::CUDACachingAllocator::getDeviceStats(index_);
    const auto all = static_cast<std::size_t>(c10::CachingAllocator::StatType::AGGREGATE);
    std::size_t free = 0;
    std::size_t total = 0;
    C10_CUDA_CHECK(cudaMemGetInfo(&free, &total));
    return {Bytes(real(stats.allocated_bytes[all].current)), Bytes(real(stats.allocated_bytes[all].peak)),
            Bytes(real(stats.reserved_bytes[all].peak)), Bytes(static_cast<double>(total - free))};
  }

  void* host_memory(std::size_t bytes) override {
    void* block = nullptr;
    if (cudaHostAlloc(&block, bytes, cudaHostAllocDefault) != cudaSuccess) {
      throw OutOfMemory("the host cannot pin the memory for offloaded state");
    }
    return block;
  }

 private:
  c10::DeviceIndex index_;
  Transport transport_;
  std::deque<at::cuda::CUDAEvent> marks_;
  std::vector<bool> waits_;  // Each says whether the device waits for other ranks after that mark.
  std::size_t used_ = 0;
  std::size_t passed_ = 0;
  Count taken_ = 0;
  DeviceProgress last_progress_;
  std::mutex marking_;
};

}  // namespace

std::unique_ptr<Device> cuda_device(const RankConfig& config, Transport transport) {
  const int visible = static_cast<unsigned char>(c10::cuda::device_count());
  if (visible == 0)
    throw std::runtime_error("CUDA finds no GPU; this LibTorch needs a driver of the 580 series or later");
  // A scheduler may show each task only its own GPU.
  return std::make_unique<CudaDevice>(static_cast<c10::DeviceIndex>(config.local_rank % visible), transport);
}

BackendPtr nccl_backend(const StorePtr& store, int index, int size, Seconds timeout) {
  const auto options = c10d::ProcessGroupNCCL::Options::create(/*is_high_priority_stream=*/true);
  options->timeout = c10d_timeout(timeout);
  const auto backend = c10::make_intrusive<c10d::ProcessGroupNCCL>(store, index, size, options);
  const std::scoped_lock lock(nccl_groups().mutex);
  return nccl_groups().all.emplace_back(backend);
}

std::optional<std::string> nccl_error() {
  const std::scoped_lock lock(nccl_groups().mutex);
  const bool has_failed = std::ranges::any_of(
      nccl_groups().all, [](const auto& group) { return group->getError() == c10d::ErrorType::COMM_ERROR; });
  if (!has_failed) return std::nullopt;
  // c10d logs the cause, but does not hand it on.
  const auto last_error = reinterpret_cast<const char* (*)(void*)>(::dlsym(RTLD_DEFAULT, "ncclGetLastError"));
  return last_error != nullptr ? last_error(nullptr) : "";
}

}  // namespace meshplan::worker

#else

#include <torch/csrc/distributed/c10d/Backend.hpp>

namespace meshplan::worker {
namespace {

constexpr const char* kNoCuda =
    "this worker was built against a LibTorch without CUDA; add --device cpu, or rebuild it";

}  // namespace

std::unique_ptr<Device> cuda_device(const RankConfig& /*config*/, Transport /*transport*/) {
  throw std::runtime_error(kNoCuda);
}

BackendPtr nccl_backend(const StorePtr& /*store*/, int /*index*/, int /*size*/, Seconds /*timeout*/) {
  throw std::runtime_error(kNoCuda);
}

std::optional<std::string> nccl_error() { return std::nullopt; }

}  // namespace meshplan::worker

#endif
