#include "sim/cost/route.hpp"

#include <algorithm>

namespace meshplan {
namespace {

// Without GPUDirect a GPU's network traffic is staged in host memory: T4s over EFA reach 3 of PCIe 3's 16
// GB/s.
constexpr double kStagedShareOfPcie = 0.25;

// What a two-socket host's memory feeds to all its GPUs at once: about half of 16 DDR4 channels' streaming
// rate, since the copies also cross the sockets. It is assumed.
constexpr ByteRate kHostMemoryRate = 100 * kGBPerSecond;

ByteRate pcie_rate(const Cluster& cluster, ByteRate link) {
  const Node& node = cluster.node;
  const ByteRate rate = link * node.pcie.efficiency;
  const Count sharing = cluster.gpus_in_use_per_node();
  if (node.intra_node.p2p || sharing <= 2 || !node.pcie.most) return rate;
  return std::min(rate, *node.pcie.most / real(sharing));
}

// `reach` is how many GPUs of a node lie between the group's first and last, both included.
void route_inside(Route& route, const Cluster& cluster, Count reach, Count stride) {
  const Domain domain = domain_holding(cluster, reach);
  route.inside_fabric = domain.fabric;
  route.inside = domain.rate * domain.fabric->efficiency;
  switch (route.shape()) {
    case DomainShape::switched: break;
    case DomainShape::bus: route.inside = pcie_rate(cluster, domain.rate); break;
    case DomainShape::mesh:
      // Each link goes to a particular peer, and a smaller group uses only its own.
      if (route.per_node > 1)
        route.inside = route.inside * (real(route.per_node - 1) / real(domain.gpus - 1));
      break;
    case DomainShape::torus:
      // It is the rate of one link, of which a chip has two for each axis.
      route.inside = route.inside / (2 * real(cluster.node.intra_node.torus.axes));
      route.torus = place_on(torus_of(cluster).value_or(Torus()), {route.per_node, stride});
      if (route.torus.links == 0)
        route.torus = {.links = 1, .all_to_all = 1, .share = 1, .hops = route.per_node - 1};
      break;
  }
}

void route_outside(Route& route, const Cluster& cluster, ByteRate network_rate, Count senders) {
  const Node& node = cluster.node;
  route.outside_fabric = &node.network.fabric;
  route.one_nic = network_rate / real(std::min(node.network.nics, node.gpus));
  if (!node.network.gpudirect)
    route.one_nic = std::min(route.one_nic, node.gpu.pcie_rate * kStagedShareOfPcie);
  route.outside = real(route.per_node) * std::min(network_rate / real(senders), route.one_nic);
}

Route route_between(const Cluster& cluster, Group pipeline, Count from, Count to, ByteRate network_rate) {
  const Count node_gpus = gpus_per_slice(cluster);
  const Count first = std::min(from, to) * pipeline.stride;
  const Count last = (std::max(from, to) + 1) * pipeline.stride - 1;
  const bool crosses = first / node_gpus != last / node_gpus;
  Route route{.ranks = 2, .nodes = crosses ? 2 : 1, .per_node = crosses ? 1 : 2};
  const Count island = cluster.node.intra_node.island.value_or(node_gpus);
  route_inside(route, cluster, first / island == last / island ? 2 : node_gpus, pipeline.stride);
  route_outside(route, cluster, network_rate, std::min(cluster.gpus_in_use_per_node(), pipeline.stride));
  return route;
}

}  // namespace

ByteRate nominal_network_rate(const Node& node) {
  const ByteRate rate = node.network.rate * node.network.fabric.efficiency;
  return std::min(rate, node.network.fabric.most.value_or(rate));
}

Route route_of(const Cluster& cluster, Group group, ByteRate network_rate) {
  const Count node_gpus = gpus_per_slice(cluster);
  const Count span = group.size * group.stride;
  Route route{.ranks = group.size, .per_node = group.size};
  if (cluster.gpus > node_gpus && node_gpus % span != 0 && group.size > 1) {
    // The group is wider than a node, or some group of its axis straddles two.
    route.nodes = std::max<Count>(2, ceil_div(group.size, ceil_div(node_gpus, group.stride)));
    route.per_node = ceil_div(group.size, route.nodes);
  }
  route_inside(route, cluster, (route.per_node - 1) * group.stride + 1, group.stride);
  route_outside(route, cluster, network_rate, cluster.gpus_in_use_per_node());
  return route;
}

Route route_of(const Cluster& cluster, const Mesh& mesh, Axis axis, Count stage, ByteRate network_rate) {
  const Group pipeline = mesh.pipeline();
  const auto between = [&](Count from, Count to) {
    return route_between(cluster, pipeline, from, to % pipeline.size, network_rate);
  };
  switch (axis) {
    case Axis::next_stage: return between(stage, stage + 1);
    case Axis::previous_stage: return between(stage, stage + pipeline.size - 1);
    case Axis::tied: return between(0, pipeline.size - 1);
    default: return route_of(cluster, mesh.group(axis), network_rate);
  }
}

Cluster spread_over(Node node, Count ranks, Count nodes) {
  const Count per_node = ceil_div(ranks, nodes);
  if (nodes > 1 && per_node < node.gpus) {
    // The ranks use only the NICs beside them.
    Network& network = node.network;
    network.rate = network.rate * std::min(1.0, real(per_node) / real(std::min(network.nics, node.gpus)));
  }
  if (nodes > 1 || per_node > node.gpus) node.gpus = per_node;
  return {std::move(node), ranks};
}

ByteRate host_copy_rate(const Cluster& cluster) {
  const Gpu& gpu = cluster.node.gpu;
  const ByteRate link = gpu.pcie_rate * gpu.generation.host_copy_efficiency;
  return gpu.has_own_host_link ? link
                               : std::min(link, kHostMemoryRate / real(cluster.gpus_in_use_per_node()));
}

}  // namespace meshplan
