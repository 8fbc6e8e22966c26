// GPUs, nodes and fabrics, as their profiles describe them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/training/recipe.hpp"

namespace meshplan {

enum class IntraNodeKind : std::uint8_t {
  nvswitch,
  nvlink,
  pcie,
  ici,
  neuronlink,
  neuronswitch,
  roce_mesh,
  ipu_link
};
constexpr auto enum_names(IntraNodeKind /*tag*/) {
  return names("nvswitch", "nvlink", "pcie", "ici", "neuronlink", "neuronswitch", "roce-mesh", "ipu-link");
}

enum class NetworkKind : std::uint8_t { infiniband, efa, roce, tcpx, tcpxo, ethernet, dcn, swarmx };
constexpr auto enum_names(NetworkKind /*tag*/) {
  return names("infiniband", "efa", "roce", "tcpx", "tcpxo", "ethernet", "dcn", "swarmx");
}

// How a domain's chips are wired: to a switch, each to every other, each to its neighbours, or to the host's
// bus.
enum class DomainShape : std::uint8_t { switched, mesh, torus, bus };
constexpr auto enum_names(DomainShape /*tag*/) { return names("switch", "mesh", "torus", "bus"); }

// NCCL's protocols go from the lowest latency to the highest bandwidth.
enum class Protocol : std::uint8_t { ll, ll128, simple };
constexpr auto enum_names(Protocol /*tag*/) { return names("LL", "LL128", "Simple"); }

// What all links of one kind have in common.
struct Fabric {
  std::string name;
  std::string title;
  DomainShape shape = DomainShape::switched;
  double efficiency = 1;
  double all_to_all_efficiency = 1;  // It multiplies `efficiency` when every rank sends to every other.
  Seconds latency;                   // The transport adds this to NCCL's own hop.
  std::optional<ByteRate> most;      // It caps a whole node's rate where the host carries the traffic.
  EnumMap<Protocol, Seconds> ring_hop;
  EnumMap<Protocol, Seconds> tree_hop;
};

// The chips along each axis of a torus. An axis that it lacks has one.
using Extents = std::array<Count, 3>;

// The shapes in which a torus comes, and which of their axes wrap around.
struct TorusRules {
  Count axes = 2;
  std::vector<Extents> shapes;
  Count cube = 0;      // It also comes in any number of cubes with this side, and then every axis wraps.
  Count wraps_at = 0;  // An axis of this length wraps.
};

struct IntraNode {
  IntraNodeKind kind = IntraNodeKind::pcie;
  ByteRate rate;                // Each GPU has this in one direction.
  std::optional<Count> island;  // The links join this many GPUs, if not all of the node's.
  std::optional<Count> domain;  // They join up to this many, if they reach past the node.
  TorusRules torus;
  bool p2p = false;  // PCIe traffic between GPUs bypasses host memory.
  Fabric fabric;
};

struct Network {
  NetworkKind kind = NetworkKind::ethernet;
  ByteRate rate;  // A node has this in one direction.
  Count nics = 1;
  bool gpudirect = false;
  std::optional<ByteRate> measured_all_reduce;  // It is the bus bandwidth over the whole job.
  Fabric fabric;
};

// How kernels run on a family of chips.
struct Generation {
  std::string name;
  Count compute_capability = 0;  // It is 80 for sm_80, and 0 for a part that is not NVIDIA's.
  bool scales_blocks = false;    // Its fp8 products take a scale for each block of elements.
  Count matrix_tile = 0;         // A systolic array pads a product's widths to multiples of this.
  double least_error = 0;  // So little is known that a step's median error, in logarithms, is at least this.
  double sustained = 1;    // After minutes at its power limit, a GPU keeps this share of a benchmark's rate.
  double straggler_spread = 0;       // Speed has this standard deviation among GPUs of one kind.
  double fp8_efficiency = 1;         // It multiplies the share of peak that 16-bit products reach.
  double fp32_efficiency = 1;        // Without tensor cores, products reach this share of peak.
  double misaligned_efficiency = 1;  // The kernels that take any width run at this share of the rate.
  std::optional<double>
      grouped_efficiency;      // Experts' products, whose sizes no compiler knows, run at this share.
  double half_speed_tile = 0;  // A tile with this many FLOPs for each operand byte runs at half speed.
  Bytes tile_ramp;             // A tile's prologue and epilogue cost as much as this much more of k.
  double wave_loss = 0;        // This share of the idle SMs in a last, partial wave is really lost.
  double memory_efficiency = 1;
  EnumMap<AttentionKind, std::optional<double>> attention_efficiency;  // It multiplies a large GEMM's rate.
  double attention_backward = 1;    // The newest kernel's backward pass has this share of its forward rate.
  double half_speed_keys = 0;       // Attention runs at half speed when a query sees this many keys.
  double head_size_exponent = 0;    // Its rate falls by this power of the size of heads narrower than 128.
  double optimizer_efficiency = 1;  // It multiplies the rate at which memory streams.
  double host_copy_efficiency = 1;  // It multiplies the PCIe slot's rate.
  double most_drag = 0;             // A collective at full rate takes this share of the GPU from compute.
  Seconds kernel_overhead;
  ByteRate low_latency_rate;
  std::optional<double> nvls_efficiency;  // Reducing in the switch gives this share of the link's rate.
  Bytes context;
  Bytes communicator;  // NCCL's buffers take this for each communicator.
  Bytes process;       // Each rank takes this much host memory.
};

// The figures that no source confirmed, by their keys in the profile.
using Guesses = std::vector<std::string>;

// The machine that a part comes in, where there is only one.
struct Host {
  Count gpus = 1;
  std::optional<Bytes> memory;
  std::optional<Count> vcpus;
  Network network;
};

// A GPU, or any other accelerator's chip.
struct Gpu {
  std::string name;  // For a user's profile, it is the absolute path.
  std::string title;
  bool is_cpu = false;
  bool timed_in_runs = false;  // The reference data has runs on it.
  Count sm_count = 0;
  Bytes memory;
  ByteRate memory_rate;
  EnumMap<Dtype, std::optional<FlopRate>> peak;
  double gemm_efficiency = 1;         // A large 16-bit product reaches this share of peak in a benchmark.
  std::optional<double> power;        // It is the part's own limit, in watts.
  std::optional<double> power_limit;  // The job sets this lower one.
  ByteRate pcie_rate;
  bool has_own_host_link = false;  // Then that has `pcie_rate`, and the host's memory keeps up with it.
  std::optional<Host> host;
  Count devices = 1;                    // Launch configs count this many for each chip.
  std::vector<std::string> frameworks;  // A part that is no GPU runs only these. The usual one is first.
  std::optional<IntraNode> board;       // An SXM or OAM part sits on this switch or mesh.
  Generation generation;
  std::vector<std::string> device_names;  // nvidia-smi calls it by these.
  std::string note;
  Guesses guessed;

  [[nodiscard]] bool needs_own_software() const { return !frameworks.empty(); }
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
  grouped_efficiency,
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
               "most_drag", "grouped_efficiency", "context_gib", "fragmentation_factor");
}

struct Price {
  UsdRate rate;      // It is the price of a whole node.
  std::string date;  // It is "undated" where the source gives none, and empty for the user's own price.
};

struct Node {
  std::string name;  // It is a user's profile's absolute path, or empty for a node made around a GPU.
  std::string provider;
  Gpu gpu;
  Count gpus = 1;
  IntraNode intra_node;
  Fabric pcie;  // Groups that leave an island use this.
  Network network;
  Bytes host_memory;
  Count vcpus = 0;
  double host_slowdown = 1;         // It scales the time of launches and hooks on the reference runs' hosts.
  double fragmentation_factor = 1;  // It scales what a framework's allocator wastes.
  EnumMap<Constant, bool> calibrated;
  std::optional<ByteRate> storage_rate;  // One node writes checkpoints at this rate. Both are measured.
  std::optional<Seconds> restart;
  std::optional<Price> on_demand;
  std::optional<Price> spot;  // It is that of the dearest zone.
  std::string note;
  Guesses guessed;
};

struct Cluster {
  Node node;
  Count gpus = 1;
  std::optional<Count> slices;  // It is the number of racks or slices, where the job gives one.

  [[nodiscard]] Count nodes() const { return ceil_div(gpus, node.gpus); }
  [[nodiscard]] Count gpus_in_use_per_node() const { return std::min(gpus, node.gpus); }
};

}  // namespace meshplan
