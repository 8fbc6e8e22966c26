// A scenario with open choices, and a goal.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <variant>

#include "hwprofiles/catalogue.hpp"
#include "model/readers/source.hpp"
#include "sim/cost/scenario.hpp"

namespace meshplan {

inline constexpr Seconds kForever{std::numeric_limits<double>::infinity()};

struct LayoutChoices {
  std::optional<Strategy> strategy;
  std::optional<Count> shard_group;
  std::optional<Count> tp;
  std::optional<Count> pp;
  std::optional<Count> cp;
  std::optional<Count> ep;
  std::optional<Count> expert_tp;
  std::optional<bool> sequence_parallel;
  std::optional<ContextKind> cp_kind;
  std::optional<Schedule> schedule;
  std::optional<Count> virtual_stages;
  std::optional<Count> micro_batch;
  std::optional<Recompute> recompute;
  std::optional<Offload> offload;
  std::optional<TableSharding> tables;
  std::optional<Count> recompute_layers;
  std::vector<Count> stage_layers;
};

enum class LengthUnit : std::uint8_t { tokens, samples, steps };
constexpr auto enum_names(LengthUnit /*tag*/) { return names("tokens", "samples", "steps"); }

struct RunLength {
  LengthUnit unit = LengthUnit::steps;
  Count amount = 0;
  double epochs = 1;  // It counts only with samples.
};

double steps_of(const RunLength& length, const Recipe& recipe);

// A job that gives no length meets the worst batch of this many steps. It is assumed.
inline constexpr Count kAssumedSteps = 10'000;

enum class Minimize : std::uint8_t { time, cost };
constexpr auto enum_names(Minimize /*tag*/) { return names("time", "cost"); }

struct Goal {
  Minimize minimize = Minimize::time;
  std::optional<Seconds> deadline;
  std::optional<Usd> budget;
};

enum class CheckpointMode : std::uint8_t { sync, async };
constexpr auto enum_names(CheckpointMode /*tag*/) { return names("sync", "async"); }

// What the run depends on beyond its steps. docs/whole-run.md has the origin of each default.
struct RunSettings {
  CheckpointMode checkpoint = CheckpointMode::sync;
  std::optional<Seconds> checkpoint_interval;       // Without one, the best is taken.
  std::optional<ByteRate> storage_rate;             // All nodes together write checkpoints at this rate.
  std::optional<Seconds> startup;                   // Without one, it follows from the model and the cluster.
  Seconds restart = 10 * kMinute;                   // It is assumed, and reading the checkpoint comes on top.
  double gpu_hours_per_failure = 50700;             // Llama 3 had 419 stops in 54 days on 16,384 H100s.
  double node_hours_per_interruption = 100;         // It is assumed, and applies to spot nodes.
  std::optional<double> loader_samples_per_second;  // This is for one node.
  std::optional<ByteRate> data_rate;                // All nodes together read samples at this rate.
  std::optional<Bytes> sample_bytes;
};

// One key and its new value: {"cluster.nodes", 2}, {"training.method", Method::lora}, or {"layout", kOpen}.
struct JobEdit {
  using Typed = std::variant<std::monostate, bool, Count, double, std::string, std::vector<std::string>,
                             std::vector<Count>>;

  JobEdit(std::string_view dotted, Typed typed);
  JobEdit(std::string_view dotted, NamedEnum auto choice) : JobEdit(dotted, std::string(name_of(choice))) {}

  std::string key;
  Typed value;  // A number is in the key's own unit, such as GiB.
};

using JobEdits = std::vector<JobEdit>;

struct Lengths;

struct Job {
  Value document;  // It is kept as it was given, for errors and for edits.
  Catalogue catalogue;
  Model model;
  std::optional<Model> teacher;
  std::shared_ptr<const Framework> framework;  // It is null where the planner may choose.
  Recipe recipe;
  StackChoices stack;  // Those left open come from the framework, and from how it runs the strategy.
  std::shared_ptr<const Lengths> lengths;  // It is null where the job gives none.
  std::optional<RunLength> length;
  std::shared_ptr<const Cluster> cluster;
  bool spot = false;
  LayoutChoices layout;
  Goal goal;
  RunSettings run;
  Count trials = 1;  // The job runs this often, as in a hyperparameter sweep.

  [[nodiscard]] const std::optional<Price>& price() const {
    return spot ? cluster->node.spot : cluster->node.on_demand;
  }

  // Throws the problem, at the line of its key.
  [[noreturn]] void refuse(const Problem& problem) const;
};

// The job's own, or else the default one.
std::shared_ptr<const Framework> home_framework(const Job& job);

// The job's own, or else the one that the framework would use on this model and GPU.
AttentionKind attention_of(const Job& job, const Framework& framework);

// The job's own, or else a usual one, if the model has any.
std::optional<Bytes> sample_bytes(const Job& job);

// The layout with a plain default for each open choice.
Layout plain_layout(const LayoutChoices& choices, const Cluster& cluster);

// Its rollout is as open as the job left it.
Workload workload_of(const Job& job, const std::shared_ptr<const Framework>& framework, const Layout& layout);

// The scenario has not yet passed check().
Scenario scenario_of(const Job& job, const std::shared_ptr<const Framework>& framework, const Layout& layout);

}  // namespace meshplan
