// Where a group lies: which links it really crosses, and the rate that it gets on each while all groups of
// its axis run. Nothing else in sim/cost knows how ranks map to nodes.
#pragma once

#include "sim/cost/torus.hpp"

namespace meshplan {

struct Route {
  Count ranks = 1;
  Count nodes = 1;  // Where links reach past a node, these two count racks or slices.
  Count per_node = 1;
  ByteRate inside;   // Each rank sends to the others in its node at this rate. On a torus, one link has it.
  ByteRate outside;  // The group's ranks in one node share this rate.
  ByteRate one_nic;  // No single rank sends faster to another node.
  const Fabric* inside_fabric = nullptr;
  const Fabric* outside_fabric = nullptr;
  TorusPlace torus;

  [[nodiscard]] DomainShape shape() const { return inside_fabric->shape; }
  [[nodiscard]] bool has_own_links() const { return shape() != DomainShape::bus; }
};

// What a node's network really carries, from its line rate.
ByteRate nominal_network_rate(const Node& node);

// The route of the worst placed group of an axis.
Route route_of(const Cluster& cluster, Group group, ByteRate network_rate);

// The same for any axis but the host's. The axes between stages start from `stage`.
Route route_of(const Cluster& cluster, const Mesh& mesh, Axis axis, Count stage, ByteRate network_rate);

// The cluster that `ranks` spread evenly over `nodes` really use, as in a benchmark.
Cluster spread_over(Node node, Count ranks, Count nodes);

// Each GPU copies at this rate while all of a node's do.
ByteRate host_copy_rate(const Cluster& cluster);

}  // namespace meshplan
