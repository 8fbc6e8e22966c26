#include "hwprofiles/topology.hpp"

#include <fmt/format.h>

#include "base/messages/catalogue.hpp"
#include "base/messages/common.hpp"

namespace meshplan {
namespace {

Count chips_in(const Extents& extents) { return extents[0] * extents[1] * extents[2]; }

bool is_torus(const IntraNode& links) { return links.fabric.shape == DomainShape::torus; }

// The cubes are stacked as near to a cube as they go, which is the shape that a slice has by default.
Extents stacked(Count cubes) {
  Extents best{1, 1, cubes};
  for (Count x = 1; x * x * x <= cubes; ++x) {
    for (Count y = x; x * y * y <= cubes; ++y) {
      const Count z = cubes / (x * y);
      if (x * y * z == cubes && x + y + z < best[0] + best[1] + best[2]) best = {x, y, z};
    }
  }
  return best;
}

// Equal racks keep groups from straddling two, which is worth some more racks than the fewest.
Count usual_slices(const Cluster& cluster, Count domain) {
  const Count nodes = cluster.nodes();
  const Count fewest = ceil_div(nodes, std::max<Count>(1, domain / cluster.node.gpus));
  if (is_torus(cluster.node.intra_node)) return fewest;
  for (Count slices = fewest; slices < 2 * fewest; ++slices) {
    if (nodes % slices == 0) return slices;
  }
  return fewest;
}

bool is_real(const Cluster& cluster) {
  return !is_torus(cluster.node.intra_node) ||
         (cluster.gpus % gpus_per_slice(cluster) == 0 && torus_of(cluster) &&
          cluster.slices.value_or(slices_of(cluster)) == slices_of(cluster));
}

// No two real sizes are further apart than the largest slices are.
Message nearest_sizes(Cluster cluster) {
  const Count wanted = cluster.gpus;
  const Count reach = cluster.node.intra_node.domain.value_or(cluster.node.gpus) * cluster.slices.value_or(1);
  // A node that is made around a GPU is as small as the job.
  if (cluster.node.name.empty() && cluster.node.gpu.host && wanted == cluster.node.gpus)
    cluster.node.gpus = cluster.node.gpu.host->gpus;
  Messages sizes;
  for (const Count step : {-1, 1}) {
    for (cluster.gpus = wanted + step; cluster.gpus > 0 && cluster.gpus <= wanted + reach;
         cluster.gpus += step) {
      if (!is_real(cluster)) continue;
      sizes.push_back(msg::slice_size(cluster.gpus, describe_slices(cluster)));
      break;
    }
  }
  return joined(sizes, msg::list_or);
}

}  // namespace

Domain domain_holding(const Cluster& cluster, Count gpus) {
  const Node& node = cluster.node;
  const IntraNode& links = node.intra_node;
  if (links.kind == IntraNodeKind::pcie) return {&node.pcie, node.gpus, links.rate};
  const Count joined = links.island.value_or(std::max(node.gpus, links.domain.value_or(0)));
  if (gpus > joined) return {&node.pcie, node.gpus, node.gpu.pcie_rate};
  return {&links.fabric, joined, links.rate};
}

Count gpus_per_slice(const Cluster& cluster) {
  const std::optional<Count> domain = cluster.node.intra_node.domain;
  if (!domain || cluster.gpus <= cluster.node.gpus) return cluster.gpus_in_use_per_node();
  return ceil_div(cluster.nodes(), cluster.slices.value_or(usual_slices(cluster, *domain))) *
         cluster.node.gpus;
}

std::optional<Torus> torus_of(const IntraNode& links, Count chips) {
  const TorusRules& rules = links.torus;
  Torus torus;
  if (const auto listed = std::ranges::find(rules.shapes, chips, chips_in); listed != rules.shapes.end()) {
    std::ranges::transform(*listed, torus.begin(),
                           [&](Count length) { return TorusAxis{length, length == rules.wraps_at}; });
    return torus;
  }
  const Count in_cube = rules.cube * rules.cube * rules.cube;
  if (in_cube == 0 || chips % in_cube != 0 || chips > links.domain.value_or(chips)) return std::nullopt;
  std::ranges::transform(stacked(chips / in_cube), torus.begin(),
                         [&](Count cubes) { return TorusAxis{cubes * rules.cube, true}; });
  return torus;
}

std::optional<Torus> torus_of(const Cluster& cluster) {
  const IntraNode& links = cluster.node.intra_node;
  return is_torus(links) ? torus_of(links, gpus_per_slice(cluster)) : std::nullopt;
}

Message describe_slices(const Cluster& cluster) {
  const Count slices = slices_of(cluster);
  const std::optional<Torus> torus = torus_of(cluster);
  if (!torus) return msg::racks_of_size(slices, gpus_per_slice(cluster));
  std::vector<Count> lengths;
  std::ranges::transform(torus->begin(), torus->begin() + cluster.node.intra_node.torus.axes,
                         std::back_inserter(lengths), &TorusAxis::length);
  const std::string shape = fmt::format("{}", fmt::join(lengths, "x"));
  return slices > 1 ? msg::slices_of_shape(slices, shape) : msg::verbatim(shape);
}

std::optional<Problem> check_slices(const Cluster& cluster) {
  const Node& node = cluster.node;
  if (const std::optional<Count> slices = cluster.slices) {
    const std::optional<Count> domain = node.intra_node.domain;
    if (!domain)
      return Problem{"cluster.slices", *slices, msg::slices_need_domain(node.gpu.title), msg::remove_it};
    if (*slices > cluster.nodes())
      return Problem{"cluster.slices", *slices, msg::slices_outnumber_nodes(cluster.nodes()),
                     msg::slices_give_size};
    if (gpus_per_slice(cluster) > std::max(*domain, node.gpus))
      return Problem{"cluster.slices", *slices, msg::slices_too_few(cluster.gpus, *domain), msg::remove_it};
  }
  if (is_real(cluster)) return std::nullopt;
  return Problem{"cluster.gpus", cluster.gpus, msg::slice_has_no_shape(node.gpu.title),
                 msg::slice_use_chips(nearest_sizes(cluster))};
}

}  // namespace meshplan
