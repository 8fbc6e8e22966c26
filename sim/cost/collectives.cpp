#include "sim/cost/collectives.hpp"

#include <algorithm>
#include <cmath>

namespace meshplan {
namespace {

// From NVIDIA/nccl:src/graph/tuning.cc: a collective's fixed latency, each protocol's share of the bandwidth,
// a tree's share of a ring's, and a reduction in the switch.
constexpr EnumMap<Protocol, Seconds> kBaseLatency{
    {6.6 * kMicrosecond, 14 * kMicrosecond, 8.4 * kMicrosecond}};
constexpr EnumMap<Protocol, double> kPayload{{0.5, 0.92, 1}};
constexpr double kTreeShare = 0.92;
constexpr Seconds kSwitchLatency = 25 * kMicrosecond;
// Measured on H200: 4 GPUs stay on a ring.
constexpr Count kFewestForNvls = 5;

// A rank also passes over its own chunk, at this multiple of the link's rate. It is why 2 H100s all-gather at
// 258 GB/s and 8 at 335.
constexpr double kOwnChunkSpeed = 2.5;

// NCCL holds two SMs even when it is slow (NVIDIA/nccl issue 689), and moves a multiple of what it sends
// through memory. The multiple makes a full NVLink take 15% of the GPU, as in the profile of NVIDIA/nccl
// issue 1432.
constexpr double kIdleSms = 2;
constexpr double kMemoryTrafficPerByte = 1.3;

// nccl-tests' figure is usually quoted at about this size.
constexpr Bytes kMeasuredSize = kGiB;

struct Estimate {
  Seconds latency;
  Seconds inside;
  Seconds outside;
  Algorithm algorithm = Algorithm::direct;

  [[nodiscard]] Seconds duration() const {
    const Seconds wire = std::max(inside, outside);
    // A tree forwards in chunks, and fills and drains: with the best chunk size that costs the geometric
    // mean.
    const bool fills = algorithm == Algorithm::tree || algorithm == Algorithm::nvls;
    return latency + wire + Seconds(fills ? std::sqrt(latency.value() * wire.value()) : 0);
  }
};

ByteRate inside_rate(const Route& route, Protocol protocol, const Gpu& gpu) {
  const ByteRate rate = route.inside * kPayload[protocol];
  return protocol == Protocol::ll ? std::min(rate, gpu.generation.low_latency_rate) : rate;
}

// LL polls flags in host memory across nodes, and NCCL plans for a quarter of its rate inside one.
ByteRate outside_rate(const Route& route, Protocol protocol, const Gpu& gpu) {
  const ByteRate rate = route.outside * kPayload[protocol];
  return protocol == Protocol::ll ? std::min(rate, gpu.generation.low_latency_rate / 4) : rate;
}

Estimate ring(Collective collective, Bytes bytes, const Route& route, Protocol protocol, const Gpu& gpu) {
  const double laps = collective == Collective::all_reduce ? 2 : 1;
  const double ranks = real(route.ranks);
  const Bytes sent = collective == Collective::broadcast ? bytes : bytes * (laps * (ranks - 1) / ranks);
  const double crossings = laps * real(route.nodes - 1);
  Estimate estimate{.algorithm = Algorithm::ring};
  estimate.latency = kBaseLatency[protocol] +
                     (laps * (ranks - 1) - crossings) * route.inside_fabric->ring_hop[protocol] +
                     crossings * (route.outside_fabric->ring_hop[protocol] + route.outside_fabric->latency);
  if (route.per_node > 1) {
    const Bytes own = route.on_nvlink ? bytes / (ranks * kOwnChunkSpeed) : Bytes();
    estimate.inside = (sent + own) / inside_rate(route, protocol, gpu);
  }
  if (route.nodes > 1) estimate.outside = sent / outside_rate(route, protocol, gpu);
  return estimate;
}

// Between two nodes the buffer crosses once each way. With more, every node relays as much again.
Bytes tree_traffic(Bytes bytes, const Route& route) { return route.nodes == 2 ? bytes : 2 * bytes; }

Seconds tree_hops(const Route& route, Protocol protocol) {
  const double depth = std::floor(std::log2(real(route.nodes)));
  return 2 * depth * (route.outside_fabric->tree_hop[protocol] + route.outside_fabric->latency);
}

Estimate tree(Bytes bytes, const Route& route, Protocol protocol, const Gpu& gpu) {
  const Seconds chain = 2 * real(route.per_node - 1) * route.inside_fabric->tree_hop[protocol];
  return {kBaseLatency[protocol] + chain + tree_hops(route, protocol),
          route.per_node > 1 ? 2 * bytes / (inside_rate(route, protocol, gpu) * kTreeShare) : Seconds(),
          tree_traffic(bytes, route) / outside_rate(route, protocol, gpu), Algorithm::tree};
}

Estimate nvls(Bytes bytes, const Route& route, double efficiency) {
  const ByteRate link = route.inside / route.inside_fabric->efficiency;
  return {kSwitchLatency + tree_hops(route, Protocol::simple), bytes / (link * efficiency),
          route.nodes > 1 ? tree_traffic(bytes, route) / route.outside : Seconds(), Algorithm::nvls};
}

Seconds one_hop(const Route& route) {
  return kBaseLatency[Protocol::ll] +
         (route.nodes > 1 ? route.outside_fabric->ring_hop[Protocol::simple] + route.outside_fabric->latency
                          : route.inside_fabric->ring_hop[Protocol::ll]);
}

Estimate send(Bytes bytes, const Route& route) {
  return {one_hop(route), route.per_node > 1 ? bytes / route.inside : Seconds(),
          route.nodes > 1 ? bytes / std::min(route.outside, route.one_nic) : Seconds()};
}

// Every rank sends a piece straight to every other.
Estimate all_to_all(Bytes bytes, const Route& route) {
  const Bytes piece = bytes / real(route.ranks);
  const double near = real(route.per_node - 1) + (route.on_nvlink ? 1 / kOwnChunkSpeed : 0);
  const double far = real(route.ranks - route.per_node);
  return {one_hop(route) + real(route.ranks) * route.inside_fabric->ring_hop[Protocol::ll],
          near * piece / (route.inside * kPayload[Protocol::ll128]),
          far * real(route.per_node) * piece / (route.outside * route.outside_fabric->all_to_all_efficiency)};
}

Estimate fastest(Collective collective, Bytes bytes, const Route& route, const Gpu& gpu) {
  if (collective == Collective::send) return send(bytes, route);
  if (collective == Collective::all_to_all) return all_to_all(bytes, route);
  Estimate best = ring(collective, bytes, route, Protocol::simple, gpu);
  const auto consider = [&](const Estimate& other) {
    if (other.duration() < best.duration()) best = other;
  };
  const bool reduces = collective == Collective::all_reduce;
  for (const Protocol protocol : all_of<Protocol>()) {
    if (protocol == Protocol::ll128 && !route.on_nvlink) continue;
    if (protocol != Protocol::simple) consider(ring(collective, bytes, route, protocol, gpu));
    if (reduces && route.nodes > 1) consider(tree(bytes, route, protocol, gpu));
  }
  if (reduces && route.on_switch && route.per_node >= kFewestForNvls && gpu.generation.nvls_efficiency) {
    consider(nvls(bytes, route, *gpu.generation.nvls_efficiency));
  }
  return best;
}

}  // namespace

CommCost collective_cost(Collective collective, Bytes bytes, const Route& route, const Gpu& gpu) {
  if (route.ranks == 1) return {};
  const Estimate estimate = fastest(collective, bytes, route, gpu);
  CommCost cost{.duration = estimate.duration() + route.inside_fabric->latency,
                .algorithm = estimate.algorithm};
  cost.busy[Link::intra_node] = estimate.inside;
  cost.busy[Link::network] = estimate.outside;
  const Bytes moved = bytes * (collective == Collective::all_reduce ? 2 : 1);
  const double memory_share = kMemoryTrafficPerByte * (moved / gpu.memory_rate) / cost.duration;
  cost.drag = std::min(gpu.generation.most_drag, kIdleSms / real(gpu.sm_count) + memory_share);
  return cost;
}

ByteRate network_rate(const Cluster& cluster) {
  const Node& node = cluster.node;
  if (!node.network.measured_all_reduce || cluster.nodes() == 1) return nominal_network_rate(node);
  const ByteRate measured = *node.network.measured_all_reduce;
  const Seconds wanted = kMeasuredSize * (2 * real(cluster.gpus - 1) / real(cluster.gpus)) / measured;
  // Two nodes show twice their network's rate, and latency hides some of it, so the rate lies in this range.
  ByteRate low = measured / 2;
  ByteRate high = measured * 2;
  while (high - low > measured * 1e-6) {
    const ByteRate middle = (low + high) / 2;
    const Route route = route_of(cluster, {cluster.gpus, 1}, middle);
    (collective_cost(Collective::all_reduce, kMeasuredSize, route, node.gpu).duration > wanted ? low : high) =
        middle;
  }
  return high;
}

Route Interconnect::route(Axis axis, Count stage) const {
  const Group pipeline = mesh_.pipeline();
  const auto to = [&](Count offset) {
    return route_between(cluster_, pipeline, stage, (stage + offset) % pipeline.size, rate_);
  };
  switch (axis) {
    case Axis::next_stage: return to(1);
    case Axis::previous_stage: return to(pipeline.size - 1);
    case Axis::tied: return route_between(cluster_, pipeline, 0, pipeline.size - 1, rate_);
    default: return route_of(cluster_, mesh_.group(axis), rate_);
  }
}

CommCost Interconnect::cost(const CommOp& exchange, Count stage) const {
  CommCost cost;
  if (exchange.axis == Axis::to_host || exchange.axis == Axis::to_device) {
    // The copy engines take nothing from compute.
    cost.duration = exchange.bytes / host_copy_rate(cluster_);
    cost.busy[exchange.axis == Axis::to_host ? Link::to_host : Link::to_device] = cost.duration;
  } else {
    cost =
        collective_cost(exchange.collective, exchange.bytes, route(exchange.axis, stage), cluster_.node.gpu);
  }
  cost.duration = cost.duration * real(exchange.repeats);
  cost.busy = cost.busy * real(exchange.repeats);
  return cost;
}

}  // namespace meshplan
