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
// LL polls flags in host memory across nodes, and NCCL plans for this share of its rate inside one.
constexpr double kRemoteLlShare = 0.25;
// In timings of H200s, 4 GPUs stay on a ring.
constexpr Count kFewestForNvls = 5;

// A rank also passes over its own chunk, at this multiple of the link's rate. It is why 2 H100s all-gather at
// 258 GB/s and 8 at 335.
constexpr double kOwnChunkSpeed = 2.5;

// NCCL holds two SMs even when it is slow (NVIDIA/nccl issue 689), and moves a multiple of what it sends
// through memory. The multiple makes a full NVLink take 15% of the GPU, as in the profile of NVIDIA/nccl
// issue 1432.
constexpr double kIdleSms = 2;
constexpr double kMemoryTrafficPerByte = 1.3;

// nccl-tests' figure is usually quoted at about this size, and the rate behind it is found to this precision.
constexpr Bytes kMeasuredSize = kGiB;
constexpr double kMeasuredPrecision = 1e-6;

struct Estimate {
  Seconds latency;
  Seconds inside;
  Seconds outside;
  Algorithm algorithm = Algorithm::direct;

  [[nodiscard]] Seconds duration() const {
    const Seconds wire = std::max(inside, outside);
    // A tree forwards in chunks, so it fills and drains. At the best size that costs the geometric mean.
    const bool fills = algorithm == Algorithm::tree || algorithm == Algorithm::nvls;
    return latency + wire + Seconds(fills ? std::sqrt(latency.value() * wire.value()) : 0);
  }
};

ByteRate inside_rate(const Route& route, Protocol protocol, const Gpu& gpu) {
  const ByteRate rate = route.inside * kPayload[protocol];
  return protocol == Protocol::ll ? std::min(rate, gpu.generation.low_latency_rate) : rate;
}

ByteRate outside_rate(const Route& route, Protocol protocol, const Gpu& gpu) {
  const ByteRate rate = route.outside * kPayload[protocol];
  return protocol == Protocol::ll ? std::min(rate, gpu.generation.low_latency_rate * kRemoteLlShare) : rate;
}

// An all-reduce goes round twice: once to reduce, and once to gather.
Estimate ring(Collective collective, Bytes bytes, const Route& route, Protocol protocol, const Gpu& gpu) {
  const double rounds = collective == Collective::all_reduce ? 2 : 1;
  const double ranks = real(route.ranks);
  const Bytes sent = bytes * bus_factor(collective, route.ranks);
  const double crossings = rounds * real(route.nodes - 1);
  Estimate estimate{.algorithm = Algorithm::ring};
  estimate.latency = kBaseLatency[protocol] +
                     (rounds * (ranks - 1) - crossings) * route.inside_fabric->ring_hop[protocol] +
                     crossings * (route.outside_fabric->ring_hop[protocol] + route.outside_fabric->latency);
  if (route.per_node > 1) {
    const Bytes own = route.has_own_links() ? bytes / (ranks * kOwnChunkSpeed) : Bytes();
    estimate.inside = (sent + own) / inside_rate(route, protocol, gpu);
  }
  if (route.nodes > 1) estimate.outside = sent / outside_rate(route, protocol, gpu);
  return estimate;
}

// Between two nodes the buffer crosses once each way. With more, every node relays as much again.
Bytes tree_traffic(Bytes bytes, const Route& route) { return route.nodes == 2 ? bytes : 2 * bytes; }

// Data goes up the tree and down again, here and in the chain inside a node.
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
  const double near = real(route.per_node - 1) + (route.has_own_links() ? 1 / kOwnChunkSpeed : 0);
  const double far = real(route.ranks - route.per_node);
  return {one_hop(route) + real(route.ranks) * route.inside_fabric->ring_hop[Protocol::ll],
          near * piece / (route.inside * kPayload[Protocol::ll128]),
          far * real(route.per_node) * piece / (route.outside * route.outside_fabric->all_to_all_efficiency)};
}

// Of `places` that are equally likely, a token's `fan_out` copies reach this share.
double reached(double places, Count fan_out) { return 1 - std::pow(1 - 1 / places, real(fan_out)); }

// DeepEP sends a token once to each node that needs it, on its own rail, and from there once to each rank.
Estimate dispatch(Bytes bytes, Count fan_out, const Route& route) {
  const Bytes tokens = bytes / real(fan_out);
  const double ranks = real(route.ranks);
  const double near = ranks * reached(ranks, fan_out) * (1 - 1 / real(route.per_node));
  const double far = real(route.nodes - 1) * reached(real(route.nodes), fan_out);
  return {one_hop(route), near * tokens / route.inside, far * real(route.per_node) * tokens / route.outside};
}

// A collective uses every axis that its group spans at once. Between slices, each chip sends only its own
// shard.
Estimate on_torus(Collective collective, Bytes bytes, const Route& route) {
  const TorusPlace& place = route.torus;
  const Seconds hops = real(place.hops) * route.inside_fabric->ring_hop[Protocol::simple] +
                       std::ceil(std::log2(real(route.nodes))) * route.outside_fabric->latency;
  if (collective == Collective::send) {
    return {hops, route.per_node > 1 ? bytes / (route.inside * std::min(1.0, place.links)) : Seconds(),
            send(bytes, route).outside};
  }
  if (collective == Collective::all_to_all) {
    const Bytes near = bytes * (real(route.per_node) / real(route.ranks));
    return {hops, route.per_node > 1 ? near * place.all_to_all / route.inside : Seconds(),
            all_to_all(bytes, route).outside};
  }
  return {(collective == Collective::all_reduce ? 2 : 1) * hops,
          route.per_node > 1 ? bytes * bus_factor(collective, route.per_node) / (route.inside * place.links)
                             : Seconds(),
          route.nodes > 1 ? bytes * bus_factor(collective, route.nodes) / route.outside : Seconds(),
          Algorithm::ring};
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
    if (protocol == Protocol::ll128 && !route.has_own_links()) continue;
    if (protocol != Protocol::simple) consider(ring(collective, bytes, route, protocol, gpu));
    if (reduces && route.nodes > 1) consider(tree(bytes, route, protocol, gpu));
  }
  if (reduces && route.shape() == DomainShape::switched && route.per_node >= kFewestForNvls &&
      gpu.generation.nvls_efficiency)
    consider(nvls(bytes, route, *gpu.generation.nvls_efficiency));
  return best;
}

}  // namespace

CommCost collective_cost(Collective collective, Bytes bytes, const Route& route, const Gpu& gpu,
                         Count fan_out) {
  if (route.ranks == 1) return {};
  const bool is_torus = route.shape() == DomainShape::torus;
  const Estimate estimate = [&] {
    if (is_torus) return on_torus(collective, bytes, route);
    return fan_out > 1 ? dispatch(bytes, fan_out, route) : fastest(collective, bytes, route, gpu);
  }();
  CommCost cost{.duration = estimate.duration() + route.inside_fabric->latency,
                .algorithm = estimate.algorithm};
  // Groups on different axes of a torus have links of their own.
  cost.busy[Link::intra_node] = estimate.inside * (is_torus ? route.torus.share : 1);
  cost.busy[Link::network] = estimate.outside;
  const Bytes moved = bytes * (collective == Collective::all_reduce ? 2 : 1);
  const double memory_share = kMemoryTrafficPerByte * (moved / gpu.memory_rate) / cost.duration;
  cost.drag = std::min(gpu.generation.most_drag, kIdleSms / real(gpu.sm_count) + memory_share);
  return cost;
}

ByteRate network_rate(const Cluster& cluster) {
  const Node& node = cluster.node;
  if (!node.network.measured_all_reduce || slices_of(cluster) == 1) return nominal_network_rate(node);
  const ByteRate measured = *node.network.measured_all_reduce;
  const Seconds wanted = kMeasuredSize * bus_factor(Collective::all_reduce, cluster.gpus) / measured;
  // Two nodes show twice their network's rate, and latency hides some of it, so the rate lies in this range.
  ByteRate low = measured / 2;
  ByteRate high = measured * 2;
  while (high - low > measured * kMeasuredPrecision) {
    const ByteRate middle = (low + high) / 2;
    const Route route = route_of(cluster, {cluster.gpus, 1}, middle);
    (collective_cost(Collective::all_reduce, kMeasuredSize, route, node.gpu).duration > wanted ? low : high) =
        middle;
  }
  return high;
}

CommCost Interconnect::cost(const CommOp& op, Count stage) const {
  CommCost cost;
  if (op.axis == Axis::to_host || op.axis == Axis::to_device) {
    // The copy engines take nothing from compute.
    cost.duration = op.bytes / host_copy_rate(cluster_);
    cost.busy[op.axis == Axis::to_host ? Link::to_host : Link::to_device] = cost.duration;
  } else {
    const Route route = route_of(cluster_, mesh_, op.axis, stage, rate_);
    cost = collective_cost(op.collective, op.bytes, route, cluster_.node.gpu, op.fan_out);
  }
  cost.duration = cost.duration * real(op.repeats);
  cost.busy = cost.busy * real(op.repeats);
  return cost;
}

}  // namespace meshplan
