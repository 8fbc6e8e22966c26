#include "exec/driver/probe_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace meshplan {
namespace {

// Of a rank's memory, for a probe's largest buffer. It has a few of them.
constexpr double kMemoryShare = 1.0 / 8;

// A linear layer's three products, which differ in which operand is transposed.
constexpr Count kProducts = 3;

// Enough to time, and too few to fill a GPU's queue of launches.
constexpr Count kLaunches = 100;

class Menu {
 public:
  Menu(const Node& node, Count nodes) : gpu_(node.gpu), ranks_per_node_(node.gpus), nodes_(nodes) {}

  std::vector<ProbeSeries> take() && {
    series_.push_back({"launches", {Launches{kLaunches}}});
    for (const Dtype dtype : {Dtype::fp32, Dtype::tf32, Dtype::fp16, Dtype::bf16}) {
      if (gpu_.peak[dtype]) add_products(dtype);
    }
    if (gpu_.is_cpu) add_attention(Dtype::fp32);
    // PyTorch's flash kernel needs Ampere or later, as bf16 does.
    if (!gpu_.is_cpu && gpu_.peak[Dtype::bf16]) add_attention(Dtype::bf16);
    add_memory();
    if (ranks_per_node_ > 1) add_collectives("inside a node", ranks_per_node_, 1);
    if (nodes_ > 1) add_collectives("between nodes", ranks_per_node_ * nodes_, nodes_);
    return std::move(series_);
  }

 private:
  template <class T>
  [[nodiscard]] T by_device(T on_cpu, T on_gpu) const {
    return gpu_.is_cpu ? on_cpu : on_gpu;
  }

  // Sizes from `least`, each kProbeGrowth times the last.
  template <class Make>
  void add_by_size(std::string label, Bytes least, Bytes most, Make make) {
    ProbeSeries series{std::move(label), {make(least)}};
    most = std::min(most, gpu_.memory * kMemoryShare);
    for (Bytes size = least * kProbeGrowth; size <= most; size = size * kProbeGrowth)
      series.probes.emplace_back(make(size));
    series_.push_back(std::move(series));
  }

  void add_products(Dtype dtype) {
    const auto product = [&](double m, double n, double k) {
      return Gemm{m, n, k, dtype, size_of(dtype), kProducts, kProducts};
    };
    ProbeSeries even{fmt::format("{} products", name_of(dtype))};
    ProbeSeries skinny{fmt::format("skinny {} products", name_of(dtype))};
    // The rank of an adapter, or the tokens that an expert gets.
    const double few = by_device(16, 64);
    const Count widest = by_device(2048, 16384);
    for (Count size = by_device(256, 512); size <= widest; size *= 2) {
      const double side = real(size);
      if (2 * side * side * size_of(dtype) > gpu_.memory * kMemoryShare && !even.probes.empty()) break;
      even.probes.emplace_back(product(side, side, side));
      // Not powers of two, so that tiles and waves are left part full.
      if (size < widest) even.probes.emplace_back(product(side, 2.75 * side, 1.25 * side));
      skinny.probes.emplace_back(product(few, side, side));
      skinny.probes.emplace_back(product(side, 2 * side, few));
    }
    series_.push_back(std::move(even));
    series_.push_back(std::move(skinny));
  }

  // Causal, over the same number of values at each head size.
  void add_attention(Dtype dtype) {
    const double width = by_device(512, 8192);
    for (const Count head_dim : {64, 128}) {
      for (const bool backward : {false, true}) {
        ProbeSeries series{fmt::format("{} attention {}", name_of(dtype), backward ? "backward" : "forward")};
        for (Count length = by_device(128, 512); length <= by_device(2048, 16384); length *= 2) {
          series.probes.emplace_back(FlashAttention{.heads = width / real(head_dim),
                                                    .queries = real(length),
                                                    .keys = real(length + 1) / 2,
                                                    .head_dim = head_dim,
                                                    .dtype = dtype,
                                                    .backward = backward});
        }
        series_.push_back(std::move(series));
      }
    }
  }

  void add_memory() {
    const Bytes most = by_device(256 * kMiB, 4 * kGiB);
    // What stays in a CPU's caches says nothing about training.
    const Bytes least = by_device(4 * kMiB, kMiB);
    // Two tensors are read and one is written.
    add_by_size("memory traffic", least / 4, most / 4, [](Bytes each) { return Pointwise{3 * each}; });
    add_by_size("AdamW", least, most / 4, [](Bytes weights) { return AdamStep{weights / kFp32}; });
    if (!gpu_.is_cpu) add_by_size("host copies", kMiB, kGiB / 4, [](Bytes size) { return HostCopy{size}; });
  }

  void add_collectives(const char* where, Count ranks, Count nodes) {
    for (const Collective collective : all_of<Collective>()) {
      const Count members = collective == Collective::send ? 2 : ranks;
      const Bytes unit = real(members) * kFp32;
      add_by_size(fmt::format("{} {}", name_of(collective), where), kMiB / 256, by_device(64 * kMiB, kGiB),
                  [&](Bytes size) {
                    return GroupCall{collective, std::ceil(size / unit) * unit, members,
                                     std::min(nodes, members)};
                  });
    }
  }

  const Gpu& gpu_;
  Count ranks_per_node_;
  Count nodes_;
  std::vector<ProbeSeries> series_;
};

}  // namespace

std::vector<ProbeSeries> probe_series(const Node& node, Count nodes) { return Menu(node, nodes).take(); }

}  // namespace meshplan
