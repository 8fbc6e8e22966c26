// One node or several: a job on each number of nodes, with its batch unchanged.
#pragma once

#include "base/progress.hpp"
#include "planner/capacity/cluster_space.hpp"
#include "planner/forecast/forecast.hpp"

namespace meshplan {

// Nodes pay while each one added gives this share of what one of the first gave.
inline constexpr double kPayingShare = 0.5;
// The efficiency at which a second node counts as well used.
inline constexpr double kWellUsed = 0.8;

struct ScalePoint {
  Job job;
  std::optional<Forecast> forecast;  // none where nothing fits, or no layout divides the batch
  double speedup = 0;                // both against the fewest nodes that fit
  double efficiency = 0;
  bool batch_limits = false;  // with a batch that grew with the nodes, it would be clearly more efficient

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
  std::optional<Count> pays_until;   // nodes
  std::vector<NetworkNeed> network;  // the job's own kind, and InfiniBand where that is not enough
  std::optional<Forecast> unpinned;  // on several nodes, where the job's own layout costs it dearly

  [[nodiscard]] bool is_answered() const { return pays_until.has_value(); }
};

// The market is one of read_sizes().
Scaling scale(const ClusterSpace& space, const Progress& progress = {});

// Around a job's own size, for showing beside its plan.
Scaling scale_around(const Job& job, const Progress& progress = {});

}  // namespace meshplan
