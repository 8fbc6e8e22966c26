#include "exec/driver/probe_series.hpp"

#include <algorithm>
#include <cmath>

#include "base/messages/run.hpp"
#include "base/wording.hpp"

namespace meshplan {
namespace {

// A probe holds a few buffers, so the largest may take only this share of a rank's memory.
constexpr double kMemoryShare = 1.0 / 8;

// A linear layer has three products, which differ in which operand is transposed.
constexpr Count kProducts = 3;

// These are enough to time, and too few to fill a GPU's queue of launches.
constexpr Count kLaunches = 100;

// These stretch a square product to sides that are not powers of two, so that tiles and waves are left part
// full.
constexpr double kRaggedColumns = 2.75;
constexpr double kRaggedDepth = 1.25;

// The sizes are assumed. They span what training meets on each kind of device.
class ProbePlanner {
 public:
  ProbePlanner(const Node& node, Count nodes) : gpu_(node.gpu), ranks_per_node_(node.gpus), nodes_(nodes) {}

  ProbePlan take() && {
    add(msg::probe_launches, {Launches{kLaunches}});
    for (const Dtype dtype : {Dtype::fp32, Dtype::tf32, Dtype::fp16, Dtype::bf16}) {
      if (gpu_.peak[dtype]) add_products(dtype);
    }
    if (gpu_.is_cpu) add_attention(Dtype::fp32);
    // PyTorch's flash kernel needs Ampere or later, as bf16 does.
    if (!gpu_.is_cpu && gpu_.peak[Dtype::bf16]) add_attention(Dtype::bf16);
    add_memory();
    if (ranks_per_node_ > 1) add_collectives(msg::probe_inside_node, ranks_per_node_, 1);
    if (nodes_ > 1) add_collectives(msg::probe_between_nodes, ranks_per_node_ * nodes_, nodes_);
    return std::move(plan_);
  }

 private:
  template <class T>
  [[nodiscard]] T by_device(T on_cpu, T on_gpu) const {
    return gpu_.is_cpu ? on_cpu : on_gpu;
  }

  void add(const Message& title, std::vector<Probe> probes) {
    plan_.series.push_back({wording(title), std::move(probes)});
    plan_.titles[plan_.series.back().label] = title;
  }

  // The sizes start at `least`, and each is kProbeGrowth times the last.
  template <class Make>
  void add_by_size(const Message& title, Bytes least, Bytes most, Make make) {
    std::vector<Probe> probes{make(least)};
    most = std::min(most, gpu_.memory * kMemoryShare);
    for (Bytes size = least * kProbeGrowth; size <= most; size = size * kProbeGrowth)
      probes.emplace_back(make(size));
    add(title, std::move(probes));
  }

  void add_products(Dtype dtype) {
    const auto product = [&](double m, double n, double k) {
      return Gemm{m, n, k, dtype, size_of(dtype), kProducts, kProducts};
    };
    std::vector<Probe> even;
    std::vector<Probe> skinny;
    // This is like the rank of an adapter, or the tokens that an expert gets.
    const double few = by_device(16, 64);
    const Count widest = by_device(2048, 16384);
    for (Count size = by_device(256, 512); size <= widest; size *= 2) {
      const double side = real(size);
      if (2 * side * side * size_of(dtype) > gpu_.memory * kMemoryShare && !even.empty()) break;
      even.emplace_back(product(side, side, side));
      if (size < widest) even.emplace_back(product(side, kRaggedColumns * side, kRaggedDepth * side));
      skinny.emplace_back(product(few, side, side));
      skinny.emplace_back(product(side, 2 * side, few));
    }
    add(msg::probe_products(dtype), std::move(even));
    add(msg::probe_skinny_products(dtype), std::move(skinny));
  }

  // The attention is causal, and covers the same number of values at each head size.
  void add_attention(Dtype dtype) {
    const double width = by_device(512, 8192);
    for (const Count head_dim : {64, 128}) {
      for (const bool backward : {false, true}) {
        std::vector<Probe> probes;
        for (Count length = by_device(128, 512); length <= by_device(2048, 16384); length *= 2) {
          probes.emplace_back(FlashAttention{.heads = width / real(head_dim),
                                             .queries = real(length),
                                             .keys = real(length + 1) / 2,
                                             .head_dim = head_dim,
                                             .dtype = dtype,
                                             .backward = backward});
        }
        add(backward ? msg::probe_attention_backward(dtype) : msg::probe_attention_forward(dtype),
            std::move(probes));
      }
    }
  }

  void add_memory() {
    const Bytes most = by_device(256 * kMiB, 4 * kGiB);
    // What stays in a CPU's caches says nothing about training.
    const Bytes least = by_device(4 * kMiB, kMiB);
    // Two tensors are read and one is written.
    add_by_size(msg::probe_memory_traffic, least / 4, most / 4,
                [](Bytes each) { return Pointwise{3 * each}; });
    add_by_size(msg::probe_adamw, least, most / 4, [](Bytes weights) { return AdamStep{weights / kFp32}; });
    if (!gpu_.is_cpu)
      add_by_size(msg::probe_host_copies, kMiB, kGiB / 4, [](Bytes size) { return HostCopy{size}; });
  }

  void add_collectives(const MessageKindOf<1>& title, Count ranks, Count nodes) {
    for (const Collective collective : all_of<Collective>()) {
      const Count members = collective == Collective::send ? 2 : ranks;
      const Bytes unit = real(members) * kFp32;
      add_by_size(title(collective), kMiB / 256, by_device(64 * kMiB, kGiB), [&](Bytes size) {
        return GroupCall{collective, std::ceil(size / unit) * unit, members, std::min(nodes, members)};
      });
    }
  }

  const Gpu& gpu_;
  Count ranks_per_node_;
  Count nodes_;
  ProbePlan plan_;
};

}  // namespace

ProbePlan plan_probes(const Node& node, Count nodes) { return ProbePlanner(node, nodes).take(); }

}  // namespace meshplan
