// Which links a group really crosses, and the rate that it gets on each while all groups of its axis run.
#pragma once

#include "hwprofiles/hardware.hpp"
#include "model/training/mesh.hpp"

namespace meshplan {

struct Route {
  Count ranks = 1;
  Count nodes = 1;
  Count per_node = 1;
  ByteRate inside;   // for each rank, to the others in its node
  ByteRate outside;  // for the group's ranks in one node together
  ByteRate one_nic;  // the most that a single rank can send
  const Fabric* inside_fabric = nullptr;
  const Fabric* outside_fabric = nullptr;
  bool on_nvlink = false;
  bool on_switch = false;
};

// What a node's network really carries, from its line rate.
ByteRate nominal_network_rate(const Node& node);

// For the worst placed group of an axis.
Route route_of(const Cluster& cluster, Group group, ByteRate network_rate);

// For the messages from one stage to another.
Route route_between(const Cluster& cluster, Group pipeline, Count from, Count to, ByteRate network_rate);

// For each GPU, while all of a node's copy at once.
ByteRate host_copy_rate(const Cluster& cluster);

}  // namespace meshplan
