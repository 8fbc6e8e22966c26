// The frameworks that may answer a question, and the sets of switches that are tried in each.
#pragma once

#include <map>

#include "planner/job/switches.hpp"
#include "planner/search/compute_bound.hpp"

namespace meshplan {

using FrameworkPtr = std::shared_ptr<const Framework>;

// Offload and each of cp, tp and pp must make a plan this many times as fast. It is a judgement.
inline constexpr double kWorthComplexity = 1.1;

// One set of switches. Those that only help are in every set, and each of the others makes a second one.
struct Variant {
  Switches switches;
  EnumMap<Strategy, bool> strategies;  // It is tried with these.
  double weight = 1;                   // Its steps count as this many times as long.
  std::shared_ptr<const ComputeBound> compute;
};

// The job with the variant's switches, and with the recomputation that they need.
Job job_of(const Job& job, const Variant& variant);

// The frameworks that the planner may point to unasked, without this one.
std::vector<FrameworkPtr> others_than(const Framework& framework, const Job& job);

// They are bounded on the job's GPU, so any size of cluster can share them.
struct FrameworkCandidates {
  explicit FrameworkCandidates(const Job& job);

  // These are the candidates for the same job on another kind of node.
  [[nodiscard]] FrameworkCandidates on(const Job& job) const;

  // These plan a job of the same model and task in this framework alone.
  [[nodiscard]] FrameworkCandidates only(const FrameworkPtr& framework, const Job& job) const;

  // No recommendation can have a shorter step.
  [[nodiscard]] Seconds least_step(const Job& job, const Cluster& cluster) const;

  // There is one, unless the task or the job's layout leaves a choice. The simpler ones come first.
  std::vector<FrameworkPtr> eligible;
  std::map<std::string, std::vector<Variant>> variants;  // Each eligible framework has some.
  std::shared_ptr<WorkCache> cache = std::make_shared<WorkCache>();
};

}  // namespace meshplan
