// The clusters that a job leaves open. docs/capacity.md describes the keys.
#pragma once

#include <algorithm>

#include "planner/job/job.hpp"

namespace meshplan {

inline bool is_priced(const Job& job) { return job.price().has_value(); }

struct ClusterSpace {
  std::vector<Job> kinds;             // The job on each kind of node. All have one batch and one goal.
  std::vector<Count> sizes;           // These are rising numbers of nodes, or none if the job gives its size.
  std::vector<std::string> unpriced;  // These nodes of the catalogue were left out for want of a price.
  std::vector<Job> unasked;           // So were these, which need other software than a GPU's.

  [[nodiscard]] const Job& job() const { return kinds.front(); }
  [[nodiscard]] bool has_prices() const { return std::ranges::any_of(kinds, is_priced); }
  [[nodiscard]] bool has_several_clusters() const { return kinds.size() > 1 || !sizes.empty(); }

  // Whether there is more than one cluster, or more than one way to share it among trials.
  [[nodiscard]] bool is_open() const { return has_several_clusters() || job().trials > 1; }
};

// Takes any job. One that leaves nothing open has a single kind, which is what read_job gives.
ClusterSpace read_cluster_space(Value document, const Catalogue& catalogue);

// For scaling: one kind of node, which is the default one if the job names none, in sizes from one node up.
ClusterSpace read_sizes(Value document, const Catalogue& catalogue);

// The job on the cluster with the most GPU memory.
Job on_largest_cluster(const ClusterSpace& space);

// The job on so many GPUs of its kind of node, with its batch unchanged.
Job resized(const Job& job, Count gpus);

// The real sizes that are shown: all of a few, or else the ends, the powers of two, and those whose GPUs
// divide the batch.
std::vector<Count> shown_sizes(const Job& job, const std::vector<Count>& sizes, Count few);

}  // namespace meshplan
