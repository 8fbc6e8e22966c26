#include "sim/cost/probes.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/cost/collectives.hpp"
#include "sim/cost/kernels.hpp"

namespace meshplan {
namespace {

// Weights and both moments are read and written, and gradients read.
constexpr Bytes kAdamTraffic = 7 * kFp32;

Seconds group_time(const GroupCall& call, Node node) {
  const Count per_node = ceil_div(call.ranks, call.nodes);
  if (call.nodes > 1 && per_node < node.gpus) {
    // The ranks use only the NICs beside them.
    Network& network = node.network;
    network.rate = network.rate * std::min(1.0, real(per_node) / real(std::min(network.nics, node.gpus)));
    node.gpus = per_node;
  }
  node.gpus = std::max(node.gpus, per_node);
  const Cluster cluster{std::move(node), call.ranks};
  const Route route = route_of(cluster, {call.ranks, 1}, nominal_network_rate(cluster.node));
  return collective_cost(call.collective, call.bytes, route, cluster.node.gpu).duration;
}

}  // namespace

Seconds probe_time(const Probe& probe, Node node, Seconds launch) {
  // A benchmark ends before the clocks sag.
  node.gpu.generation.sustained = 1;
  return std::visit(
      Overloaded{[&](const Launches& launches) { return real(launches.count) * node.host_slowdown * launch; },
                 [&](const HostCopy& copy) { return copy.bytes / host_copy_rate({node, node.gpus}); },
                 [&](const AdamStep& step) {
                   return update_time({step.elements, step.elements * kAdamTraffic}, {node, node.gpus});
                 },
                 [&](const GroupCall& call) { return group_time(call, node); },
                 [&](const auto& kernel) { return kernel_time(kernel, node.gpu); }},
      probe);
}

std::string describe(const Probe& probe) {
  return std::visit(
      Overloaded{
          [](const Gemm& gemm) {
            return fmt::format("{} GEMM of {} x {} x {}", name_of(gemm.dtype), gemm.m, gemm.n, gemm.k);
          },
          [](const FlashAttention& attention) {
            return fmt::format("attention {} over {} tokens with heads of {}",
                               attention.backward ? "backward" : "forward", attention.queries,
                               attention.head_dim);
          },
          [](const Pointwise& kernels) { return "elementwise pass over " + format_bytes(kernels.traffic); },
          [](const Launches& launches) { return fmt::format("run of {} launches", launches.count); },
          [](const HostCopy& copy) { return "host copy of " + format_bytes(copy.bytes); },
          [](const AdamStep& step) {
            return fmt::format("AdamW step over {} parameters", format_count(step.elements));
          },
          [](const GroupCall& call) {
            return fmt::format("{} of {} over {} ranks{}", name_of(call.collective), format_bytes(call.bytes),
                               call.ranks, call.nodes > 1 ? fmt::format(" on {} nodes", call.nodes) : "");
          }},
      probe);
}

}  // namespace meshplan
