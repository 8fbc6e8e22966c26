// GPUs, nodes and fabrics, as their profiles describe them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/training/recipe.hpp"

namespace meshplan {

enum class IntraNodeKind : std::uint8_t { nvswitch, nvlink, pcie };
constexpr auto enum_names(IntraNodeKind /*tag*/) { return names("nvswitch", "nvlink", "pcie"); }

enum class NetworkKind : std::uint8_t { infiniband, efa, roce, tcpx, tcpxo, ethernet };
constexpr auto enum_names(NetworkKind /*tag*/) {
  return names("infiniband", "efa", "roce", "tcpx", "tcpxo", "ethernet");
}

// NCCL's: lower latency, or higher bandwidth.
enum class Protocol : std::uint8_t { ll, ll128, simple };
constexpr auto enum_names(Protocol /*tag*/) { return names("LL", "LL128", "Simple"); }

// What all links of one kind have in common.
struct Fabric {
  std::string name;
  std::string title;
  double efficiency = 1;
  double all_to_all_efficiency = 1;  // of that, when every rank sends to every other
  Seconds latency;                   // of the transport, on top of NCCL's own hop
  std::optional<ByteRate> most;      // for a whole node, where the host carries the traffic
  EnumMap<Protocol, Seconds> ring_hop;
  EnumMap<Protocol, Seconds> tree_hop;
};

struct IntraNode {
  IntraNodeKind kind = IntraNodeKind::pcie;
  ByteRate rate;                // one direction, for each GPU
  std::optional<Count> island;  // GPUs that these links join, where they are fewer than the node's
  bool p2p = false;             // whether PCIe traffic between GPUs bypasses host memory
  Fabric fabric;
};

struct Network {
  NetworkKind kind = NetworkKind::ethernet;
  ByteRate rate;  // one direction, for a node
  Count nics = 1;
  bool gpudirect = false;
  std::optional<ByteRate> measured_all_reduce;  // bus bandwidth over the whole job
  Fabric fabric;
};

// How kernels run on a family of chips.
struct Generation {
  std::string name;
  double sustained = 1;         // of a benchmark's rate, once the GPU has been at its power limit for minutes
  double straggler_spread = 0;  // the standard deviation of speed among GPUs of one kind
  double fp8_efficiency = 1;    // of the 16-bit share of peak
  double fp32_efficiency = 1;   // of peak, without tensor cores
  double half_speed_tile =
      0;            // a tile with this many FLOPs for each operand byte runs at half an endless one's speed
  Bytes tile_ramp;  // a tile's prologue and epilogue cost as much as this much more of k
  double wave_loss = 0;  // the share of a last, partial wave's idle SMs that is really lost
  double memory_efficiency = 1;
  EnumMap<AttentionKind, std::optional<double>> attention_efficiency;  // of a large GEMM's rate
  double attention_backward = 1;    // of forward's rate, in the generation's newest kernel
  double half_speed_keys = 0;       // attention runs at half speed when a query sees this many
  double head_size_exponent = 0;    // how its rate falls with heads narrower than 128
  double optimizer_efficiency = 1;  // of the streaming rate
  double host_copy_efficiency = 1;  // of the PCIe slot's rate
  double most_drag = 0;             // the share of the GPU that a collective at full rate takes from compute
  Seconds kernel_overhead;
  ByteRate low_latency_rate;
  std::optional<double> nvls_efficiency;  // algorithm bandwidth over link rate, reducing in the switch
  Bytes context;
  Bytes communicator;  // NCCL's buffers for each
  Bytes process;       // of host memory, for each rank
};

// A figure that no source confirmed, by its key in the profile.
using Guesses = std::vector<std::string>;

struct Gpu {
  std::string name;  // or the absolute path of its profile
  std::string title;
  bool is_cpu = false;
  bool timed_in_runs = false;  // of the reference data
  Count sm_count = 0;
  Bytes memory;
  ByteRate memory_rate;
  EnumMap<Dtype, std::optional<FlopRate>> peak;
  double gemm_efficiency = 1;  // of peak, for a large 16-bit product in a benchmark
  ByteRate pcie_rate;
  std::optional<IntraNode> board;  // the switch or mesh that an SXM or OAM part sits on
  Generation generation;
  std::vector<std::string> device_names;  // as nvidia-smi gives them
  std::string note;
  Guesses guessed;
};

// The figures of a node that measurements may move, by the names that profiles give them.
enum class Constant : std::uint8_t {
  gemm_efficiency,
  fp8_efficiency,
  fp32_efficiency,
  sustained,
  straggler_spread,
  half_speed_tile,
  tile_ramp_bytes,
  wave_loss,
  flash1,
  flash2,
  flash3,
  attention_backward,
  half_speed_keys,
  head_size_exponent,
  memory_efficiency,
  optimizer_efficiency,
  kernel_overhead_us,
  host_slowdown,
  host_copy_efficiency,
  intra_node_efficiency,
  intra_node_latency_us,
  nvls_efficiency,
  pcie_most_gb_s,
  network_efficiency,
  network_latency_us,
  network_most_gb_s,
  all_to_all_efficiency,
  most_drag,
  context_gib,
  fragmentation_factor,
};
constexpr auto enum_names(Constant /*tag*/) {
  return names("gemm_efficiency", "fp8_efficiency", "fp32_efficiency", "sustained", "straggler_spread",
               "half_speed_tile", "tile_ramp_bytes", "wave_loss", "flash1", "flash2", "flash3",
               "attention_backward", "half_speed_keys", "head_size_exponent", "memory_efficiency",
               "optimizer_efficiency", "kernel_overhead_us", "host_slowdown", "host_copy_efficiency",
               "intra_node_efficiency", "intra_node_latency_us", "nvls_efficiency", "pcie_most_gb_s",
               "network_efficiency", "network_latency_us", "network_most_gb_s", "all_to_all_efficiency",
               "most_drag", "context_gib", "fragmentation_factor");
}

struct Price {
  UsdRate rate;      // for a node
  std::string date;  // "undated" where its source gives none; empty for the user's own
};

struct Node {
  std::string name;  // or the absolute path of its profile; empty for one made around a GPU
  std::string provider;
  Gpu gpu;
  Count gpus = 1;
  IntraNode intra_node;
  Fabric pcie;  // for groups that leave an island
  Network network;
  Bytes host_memory;
  Count vcpus = 0;
  double host_slowdown = 1;  // of launches, hooks and bookkeeping, against the hosts of the reference runs
  double fragmentation_factor = 1;  // on what a framework's allocator wastes
  EnumMap<Constant, bool> calibrated;
  std::optional<Price> on_demand;
  std::optional<Price> spot;  // the dearest zone's
  std::string note;
  Guesses guessed;
};

struct Cluster {
  Node node;
  Count gpus = 1;

  [[nodiscard]] Count nodes() const { return ceil_div(gpus, node.gpus); }
  [[nodiscard]] Count gpus_in_use_per_node() const { return std::min(gpus, node.gpus); }
};

}  // namespace meshplan
