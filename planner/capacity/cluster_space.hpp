// The clusters that a job leaves open. docs/capacity.md describes the keys.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

struct ClusterSpace {
  std::vector<Job> kinds;             // the job on each kind of node, all with one batch and one goal
  std::vector<Count> sizes;           // in nodes, rising; empty where the job gives its size
  std::vector<std::string> unpriced;  // nodes of the catalogue that were left out for want of a price

  [[nodiscard]] const Job& job() const { return kinds.front(); }

  // Whether there is more than one cluster, or more than one way to share it among trials.
  [[nodiscard]] bool is_open() const { return kinds.size() > 1 || !sizes.empty() || job().trials > 1; }
};

// Takes any job. One that leaves nothing open has a single kind, which is what read_job gives.
ClusterSpace read_cluster_space(Value document, const Catalogue& catalogue);

// For scaling: one kind of node, which is the default one if the job names none, in sizes from one node up.
ClusterSpace read_sizes(Value document, const Catalogue& catalogue);

// The job on the cluster with the most GPU memory.
Job roomiest(const ClusterSpace& space);

// The job on so many GPUs of its kind of node, with its batch unchanged.
Job resized(const Job& job, Count gpus);

// The sizes that are shown: all of a few, or else the ends, the powers of two, and those whose GPUs divide
// the batch.
std::vector<Count> landmarks(const Job& job, const std::vector<Count>& sizes, Count few);

}  // namespace meshplan
