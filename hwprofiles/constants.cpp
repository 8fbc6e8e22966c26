#include "hwprofiles/constants.hpp"

namespace meshplan {
namespace {

// Reads a figure in its unit and, if there is a new value, writes that.
struct Access {
  std::optional<double> wanted;

  template <class T>
  std::optional<double> operator()(T& figure, T unit = T(1)) const {
    if (wanted) figure = unit * *wanted;
    return figure / unit;
  }

  template <class T>
  std::optional<double> operator()(std::optional<T>& figure, T unit = T(1)) const {
    return figure ? (*this)(*figure, unit) : std::nullopt;
  }
};

struct ConstantRow {
  std::optional<double> value;
  Bounds bounds;
};

// Each row says where a constant lives, in which unit, and its bounds. All the bounds are assumed. No network
// reaches its whole rate, since packet headers take some of it.
ConstantRow row_of(Node& node, Constant constant, const Access& access) {
  Generation& chip = node.gpu.generation;
  auto& attention = chip.attention_efficiency;
  Fabric& inside = node.intra_node.kind == IntraNodeKind::pcie ? node.pcie : node.intra_node.fabric;
  Fabric& outside = node.network.fabric;
  switch (constant) {
    case Constant::gemm_efficiency: return {access(node.gpu.gemm_efficiency), {0.05, 1.2, 0.1}};
    case Constant::fp8_efficiency: return {access(chip.fp8_efficiency), {0.2, 1, 0.15}};
    case Constant::fp32_efficiency: return {access(chip.fp32_efficiency), {0.05, 1.2, 0.15}};
    case Constant::sustained: return {access(chip.sustained), {0.3, 1, 0.12}};
    case Constant::straggler_spread: return {access(chip.straggler_spread), {0.001, 0.1, 0.4}};
    case Constant::half_speed_tile: return {access(chip.half_speed_tile), {1, 400, 0.3}};
    case Constant::tile_ramp_bytes: return {access(chip.tile_ramp, kByte), {8, 4096, 0.4}};
    case Constant::wave_loss: return {access(chip.wave_loss), {0.05, 1, 0.3}};
    case Constant::flash1: return {access(attention[AttentionKind::flash1]), {0.02, 1, 0.2}};
    case Constant::flash2: return {access(attention[AttentionKind::flash2]), {0.02, 1, 0.2}};
    case Constant::flash3: return {access(attention[AttentionKind::flash3]), {0.02, 1, 0.2}};
    case Constant::attention_backward: return {access(chip.attention_backward), {0.2, 1.5, 0.15}};
    case Constant::half_speed_keys: return {access(chip.half_speed_keys), {4, 2000, 0.4}};
    case Constant::head_size_exponent: return {access(chip.head_size_exponent), {0.01, 1, 0.4}};
    case Constant::memory_efficiency: return {access(chip.memory_efficiency), {0.1, 1, 0.1}};
    case Constant::optimizer_efficiency: return {access(chip.optimizer_efficiency), {0.05, 1.5, 0.2}};
    case Constant::kernel_overhead_us: return {access(chip.kernel_overhead, kMicrosecond), {0.3, 100, 0.4}};
    case Constant::host_slowdown: return {access(node.host_slowdown), {0.1, 10, 0.35}};
    case Constant::host_copy_efficiency: return {access(chip.host_copy_efficiency), {0.05, 1, 0.3}};
    case Constant::intra_node_efficiency: return {access(inside.efficiency), {0.02, 1, 0.2}};
    case Constant::intra_node_latency_us: return {access(inside.latency, kMicrosecond), {0.1, 5000, 1.5}};
    case Constant::nvls_efficiency: return {access(chip.nvls_efficiency), {0.2, 1, 0.15}};
    case Constant::pcie_most_gb_s: return {access(node.pcie.most, kGBPerSecond), {1, 1000, 0.6}};
    case Constant::network_efficiency: return {access(outside.efficiency), {0.01, 0.97, 0.5}};
    case Constant::network_latency_us: return {access(outside.latency, kMicrosecond), {0.1, 20000, 1.5}};
    case Constant::network_most_gb_s: return {access(outside.most, kGBPerSecond), {0.05, 100, 0.7}};
    case Constant::all_to_all_efficiency: return {access(outside.all_to_all_efficiency), {0.1, 1, 0.3}};
    case Constant::most_drag: return {access(chip.most_drag), {0.01, 0.95, 0.3}};
    case Constant::grouped_efficiency: return {access(chip.grouped_efficiency), {0.05, 1, 0.3}};
    case Constant::context_gib: return {access(chip.context, kGiB), {0.1, 8, 0.4}};
    case Constant::fragmentation_factor: return {access(node.fragmentation_factor), {0.05, 10, 0.6}};
  }
  return {};
}

}  // namespace

Bounds bounds_of(Constant constant) {
  Node any;
  return row_of(any, constant, Access{}).bounds;
}

std::optional<double> value_of(const Node& node, Constant constant) {
  Node copy = node;
  return row_of(copy, constant, Access{}).value;
}

void set_constant(Node& node, Constant constant, double value) { row_of(node, constant, Access{value}); }

}  // namespace meshplan
