#include "sim/cost/probes.hpp"

#include "base/messages/calibration.hpp"
#include "base/text.hpp"
#include "sim/cost/collectives.hpp"
#include "sim/cost/kernels.hpp"

namespace meshplan {
namespace {

// Weights and both moments are read and written, and gradients read.
constexpr Bytes kAdamTraffic = 7 * kFp32;

Seconds group_time(const GroupCall& call, Node node) {
  const Cluster cluster = spread_over(std::move(node), call.ranks, call.nodes);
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

Message describe(const Probe& probe) {
  return std::visit(
      Overloaded{[](const Gemm& gemm) { return msg::timed_gemm(gemm.dtype, gemm.m, gemm.n, gemm.k); },
                 [](const FlashAttention& attention) {
                   const auto& kind =
                       attention.backward ? msg::timed_attention_backward : msg::timed_attention_forward;
                   return kind(attention.queries, attention.head_dim);
                 },
                 [](const Pointwise& kernels) { return msg::timed_elementwise(kernels.traffic); },
                 [](const Launches& launches) { return msg::timed_launches(launches.count); },
                 [](const HostCopy& copy) { return msg::timed_host_copy(copy.bytes); },
                 [](const AdamStep& step) { return msg::timed_adamw(format_count(step.elements)); },
                 [](const GroupCall& call) {
                   if (call.nodes <= 1) return msg::timed_collective(call.collective, call.bytes, call.ranks);
                   return msg::timed_collective_across_nodes(call.collective, call.bytes, call.ranks,
                                                             call.nodes);
                 }},
      probe);
}

}  // namespace meshplan
