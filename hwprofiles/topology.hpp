// A cluster as levels of domains. The innermost is what a part's own links join: a bridged pair, a board, a
// rack or a slice. A node's bus joins its islands, and the network joins whatever is left apart.
#pragma once

#include "base/error.hpp"
#include "hwprofiles/hardware.hpp"

namespace meshplan {

struct TorusAxis {
  Count length = 1;
  bool wraps = false;
};
using Torus = std::array<TorusAxis, std::tuple_size_v<Extents>>;

struct Domain {
  const Fabric* fabric = nullptr;
  Count gpus = 1;
  ByteRate rate;  // All of a GPU's links together have this in one direction.
};

// The innermost level below the network that holds so many neighbouring GPUs.
Domain domain_holding(const Cluster& cluster, Count gpus);

// This many of the GPUs in use reach each other without the network: those of a node, a rack or a slice.
Count gpus_per_slice(const Cluster& cluster);
inline Count slices_of(const Cluster& cluster) { return ceil_div(cluster.gpus, gpus_per_slice(cluster)); }

// The torus of so many chips, if it comes in that size.
std::optional<Torus> torus_of(const IntraNode& links, Count chips);

// It has no value where the links are no torus, or where the slices have no real shape.
std::optional<Torus> torus_of(const Cluster& cluster);

// Such as "4x4x8", "2 slices of 16x16" or "4 racks of 64".
Message describe_slices(const Cluster& cluster);

// Why the cluster cannot be had in this size, with the nearest that can.
std::optional<Problem> check_slices(const Cluster& cluster);

}  // namespace meshplan
