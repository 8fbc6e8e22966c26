// What a collective takes when it has its links to itself. As NCCL does, each algorithm and protocol that may
// run is estimated, and the fastest is taken.
#pragma once

#include "model/ops/operation.hpp"
#include "sim/cost/route.hpp"

namespace meshplan {

// What transfers of one rank compete for.
enum class Link : std::uint8_t { intra_node, network, to_host, to_device };
constexpr auto enum_names(Link /*tag*/) { return names("intra-node", "network", "to-host", "to-device"); }

enum class Algorithm : std::uint8_t { direct, ring, tree, nvls };

struct CommCost {
  Seconds duration;
  EnumMap<Link, Seconds> busy;  // Each link is full for this much of the duration.
  double drag = 0;              // It takes this share of the GPU from compute.
  Algorithm algorithm = Algorithm::direct;
};

// Bus bandwidth over algorithm bandwidth (NVIDIA/nccl-tests:doc/PERFORMANCE.md), which is what a ring sends
// for each byte of the buffer.
constexpr double bus_factor(Collective collective, Count ranks) {
  if (collective == Collective::broadcast || collective == Collective::send) return 1;
  return (collective == Collective::all_reduce ? 2 : 1) * real(ranks - 1) / real(ranks);
}

CommCost collective_cost(Collective collective, Bytes bytes, const Route& route, const Gpu& gpu,
                         Count fan_out = 1);

// What a node's network carries: the rate that explains a measured all-reduce, or else the nominal one.
ByteRate network_rate(const Cluster& cluster);

// What communication costs on a mesh. `rate` is network_rate(cluster), which is too slow to find for each
// layout.
class Interconnect {
 public:
  Interconnect(const Cluster& cluster, const Mesh& mesh, ByteRate rate)
      : cluster_(cluster), mesh_(mesh), rate_(rate) {}

  [[nodiscard]] CommCost cost(const CommOp& op, Count stage = 0) const;

 private:
  const Cluster& cluster_;
  Mesh mesh_;
  ByteRate rate_;
};

}  // namespace meshplan
