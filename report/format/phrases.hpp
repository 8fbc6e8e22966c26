// Sentences and their parts, which the terminal, the HTML report and the desktop app share.
#pragma once

#include "planner/capacity/capacity.hpp"
#include "planner/capacity/scaling.hpp"

namespace meshplan {

std::string percent(double share);

// "2 x p5.48xlarge (16 H100, 3200 Gb/s EFA)"
std::string describe_cluster(const Cluster& cluster);
std::string describe_cluster(const ClusterPlan& cluster_plan);

// "llama-3.1-8b · full training · bf16-mixed · 128 x 8192 tokens a step"; the headline adds the cluster.
std::string describe_work(const Job& job);
std::string headline(const Job& job);

// "Use FSDP with micro-batch 1, 8 accumulation steps and no recomputation."
std::string recommendation(const Job& job, const Forecast& forecast);

// "FSDP, dp 16", with the framework if it is not the job's.
std::string describe_briefly(const Job& job, const Workload& workload);

// "5.01 h for $552"
std::string describe_total(Seconds time, std::optional<Usd> cost);
std::string describe_total(const RunTotal& run);

// The step, the memory and the whole run on one line.
std::string figures(const Job& job, const Forecast& forecast);

struct FigureCard {
  std::string name;
  std::string figure;
  std::string detail;
};

// The same, each figure with its range.
std::vector<FigureCard> figure_cards(const Job& job, const Forecast& forecast);

// "Effective batch: 128 = dp 16 x micro-batch 1 x 8 accumulation steps."
std::string describe_effective_batch(const Workload& workload);

// Checkpoints, failures and the 90th percentile.
std::vector<std::string> describe_whole_run(const RunTotal& run);

std::string describe_effort(const SearchEffort& effort);

// "$55.0 a node-hour, on demand, 2026-09-01"
std::string describe_price(const Job& job);

// "the cheapest that finishes within 24.0 h"
std::string describe_goal(const Goal& goal);

// "2 GPUs a trial, 4 at once, 3 rounds"
std::string describe_packing(const ClusterPlan& cluster_plan);

// "Take 2 x p5.48xlarge (16 H100, 3200 Gb/s EFA): 5.01 h for $552, the cheapest within 24.0 h."
std::string describe_choice(const Capacity& capacity, const ClusterPlan& chosen);

// What a goal that cannot be met could be.
std::vector<std::string> describe_nearest(const Capacity& capacity);

std::vector<std::string> scaling_advice(const Scaling& scaling);

}  // namespace meshplan
