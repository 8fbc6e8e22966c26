// One node or several: a job on each number of nodes, with its batch unchanged.
#pragma once

#include "base/progress.hpp"
#include "planner/capacity/cluster_space.hpp"
#include "planner/forecast/forecast.hpp"

namespace meshplan {

// Nodes pay while each one added gives this share of what one of the first gave, and a second node is well
// used from this efficiency. Both are a matter of taste.
inline constexpr double kPayingShare = 0.5;
inline constexpr double kWellUsed = 0.8;

struct ScalePoint {
  Job job;
  std::optional<Forecast> forecast;  // None where nothing fits, or no layout divides the batch.
  double speedup = 0;                // This and the next compare with the fewest nodes that fit.
  double efficiency = 0;
  bool batch_limits = false;  // A batch that grew with the nodes would be clearly more efficient.

  [[nodiscard]] Count nodes() const { return job.cluster->nodes(); }
};

// The speeds of one kind of network from which two nodes beat one, and are well used. None if no speed does
// it.
struct NetworkNeed {
  NetworkKind kind = NetworkKind::ethernet;
  std::optional<ByteRate> helps;
  std::optional<ByteRate> well_used;
};

struct Scaling {
  std::vector<ScalePoint> points;
  std::optional<Count> pays_until;   // Adding nodes pays up to this many.
  std::vector<NetworkNeed> network;  // InfiniBand follows the job's own kind where that is not enough.
  std::optional<Forecast> unpinned;  // This is clearly faster on several nodes than the job's own layout.

  [[nodiscard]] bool is_answered() const { return pays_until.has_value(); }
};

// The space comes from read_sizes().
Scaling scale(const ClusterSpace& space, const Progress& progress = {});

// Scales around a job's own size, for showing beside its plan.
Scaling scale_around(const Job& job, const Progress& progress = {});

}  // namespace meshplan
