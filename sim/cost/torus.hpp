// Which physical axes of a torus a group gets, and what they carry for it.
#pragma once

#include "hwprofiles/topology.hpp"
#include "model/training/mesh.hpp"

namespace meshplan {

struct TorusPlace {
  Extents extents{1, 1, 1};  // The group has this many chips along each axis.
  double links = 0;          // Each chip has this many links' worth to itself.
  double all_to_all = 0;     // The fullest link carries this many times one chip's buffer.
  double share = 0;          // Those links are this share of the ones that the slice gives a chip.
  Count hops = 0;            // Its farthest chips are this far apart.
};

// The ranks inside the stride choose first, since their groups are the busiest. A group takes whole axes
// where it can, as JAX's create_device_mesh does, and among those the ones with the most links.
TorusPlace place_on(const Torus& torus, Group group);

}  // namespace meshplan
