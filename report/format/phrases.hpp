// Sentences and their parts, which the terminal, the HTML report and the desktop app share.
#pragma once

#include "planner/capacity/capacity.hpp"
#include "planner/capacity/scaling.hpp"
#include "report/format/labels.hpp"

namespace meshplan {

// These are absent if the job gives no length, and the cost also if no price is known.
std::optional<Seconds> run_time(const Forecast& forecast);
std::optional<Usd> run_cost(const Forecast& forecast);

// All the GPUs that a plan rents. Where trials share nodes, its job has only those of one trial.
Cluster rented_cluster(const ClusterPlan& plan);

// "2 x p5.48xlarge"
Message describe_nodes(Count nodes, const Node& node);

// "2 x p5.48xlarge (16 H100, 3200 Gb/s EFA)"
Message describe_cluster(const Cluster& cluster);
Message describe_cluster(const ClusterPlan& plan);

// "llama-3.1-8b · full training · bf16-mixed · 128 x 8192 tokens a step"; the headline adds the cluster.
Message describe_work(const Job& job);
Message headline(const Job& job);

// "Use FSDP with micro-batch 1, 8 accumulation steps and no recomputation."
Message recommendation(const Job& job, const Forecast& forecast);

// The text, followed by ", offload" if the layout offloads.
Message with_offload(const Argument& text, const Layout& layout);

// "FSDP, dp 16", with the framework if it is not the job's.
Message describe_briefly(const Job& job, const Workload& workload);

// "5.01 h for $552"
Message describe_total(Seconds time, std::optional<Usd> cost);

// "2B tokens in 3.88 h for $427". It is empty if the job gives no length.
Message describe_length(const Job& job, const Forecast& forecast);

// The step, the memory and the whole run on one line.
Message figures(const Job& job, const Forecast& forecast);

struct FigureCard {
  Message name;
  Message figure;
  Message detail;
};

// "fits, 97%"
Message describe_fit(const Prediction& prediction);

// "118k tokens a second, $0.26 a million tokens", or nothing for a model without tokens.
Message describe_throughput(const Job& job, const Forecast& forecast);

// The same figures, each with its range.
std::vector<FigureCard> figure_cards(const Job& job, const Forecast& forecast);

// "Effective batch: 128 = dp 16 x micro-batch 1 x accumulation 8."
Message describe_effective_batch(const Workload& workload);

// The 90th percentile, checkpoints and failures.
Messages describe_whole_run(const RunTotal& run);

Message describe_effort(const SearchEffort& effort);

// "$55.0 a node-hour, on demand, 2026-09-01"
Message describe_price(const Job& job);

// "the cheapest within 24.0 h"
Message describe_goal(const Goal& goal);

// "2 GPUs a trial, 4 at once, 3 rounds"
Message describe_packing(const ClusterPlan& plan);

// "Take 2 x p5.48xlarge (16 H100, 3200 Gb/s EFA): 5.01 h for $552, the cheapest within 24.0 h."
Message describe_choice(const Capacity& capacity, const ClusterPlan& chosen);

// The nearest goals that could be met, where the job's cannot.
Messages describe_nearest(const Capacity& capacity);

// For several plans at once: the switches that any of them turns on, and a sentence if there are some.
void add_switches(Switches& switches, const Job& job, const Forecast& forecast);
Messages describe_turned_on(const Switches& switches);

Messages scaling_advice(const Scaling& scaling);

}  // namespace meshplan
