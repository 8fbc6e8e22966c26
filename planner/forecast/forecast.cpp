#include "planner/forecast/forecast.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace meshplan {
namespace {

constexpr double kMostlyLost = 2;

void note_price(const Job& job, Messages& notes) {
  const Node& node = job.cluster->node;
  const std::string_view kind = job.spot ? "spot" : "on-demand";
  const std::optional<Price>& price = job.price();
  if (node.gpu.is_cpu) return;
  if (!price) {
    notes.push_back(fmt::format(
        "No {} price is known for this node; set cluster.usd_per_node_hour to get a cost.", kind));
    return;
  }
  const std::string key = job.spot ? "price.spot_usd_per_hour" : "price.usd_per_hour";
  if (std::ranges::find(node.guessed, key) != node.guessed.end()) {
    notes.push_back(fmt::format("The {} price is a guess that no first-hand source confirms.", kind));
  } else if (price->date == "undated") {
    notes.push_back(fmt::format("The {} price comes from an undated list; check it.", kind));
  }
  if (job.spot) {
    notes.push_back(
        fmt::format("Spot nodes are taken to be interrupted once in {:g} node-hours, and replaced at once; "
                    "run.node_hours_per_interruption sets your region's rate.",
                    job.run.node_hours_per_interruption));
  }
  if (job.cluster->gpus < node.gpus) notes.emplace_back("The cost is that of the whole node.");
}

void note_checkpoints(const Job& job, const RunTotal& run, Prediction& prediction) {
  const Bytes staged = run.checkpoint.size / real(job.cluster->nodes());
  const Bytes room = job.cluster->node.host_memory - prediction.memory.host;
  if (job.run.checkpoint == CheckpointMode::async && room >= Bytes() && staged > room) {
    prediction.notes.push_back(
        fmt::format("An asynchronous checkpoint waits in host memory, {} a node, and only {} is free.",
                    format_bytes(staged), format_bytes(room)));
  }
  if (run.downtime.mean > kMostlyLost * run.steps * fed_step(job, prediction.time.step)) {
    prediction.notes.emplace_back(
        "Checkpoints and failures take more time than training does. Try faster storage, asynchronous "
        "checkpoints or another interval.");
  }
}

void note_goal(const Goal& goal, const std::optional<RunTotal>& run, Messages& notes) {
  if (!run) {
    if (goal.deadline || goal.budget)
      notes.emplace_back("The goal cannot be checked without tokens, samples or steps.");
    return;
  }
  if (goal.deadline && run->time > *goal.deadline) {
    notes.push_back(fmt::format("This misses the deadline of {} by {}.", format_duration(*goal.deadline),
                                format_duration(run->time - *goal.deadline)));
  } else if (goal.deadline && run->time_p90 > *goal.deadline) {
    notes.push_back(fmt::format("The median meets the deadline, but one run in ten takes over {}.",
                                format_duration(run->time_p90)));
  }
  if (goal.budget && run->cost && *run->cost > *goal.budget) {
    notes.push_back(fmt::format("This is {} over the budget of {}.", format_usd(*run->cost - *goal.budget),
                                format_usd(*goal.budget)));
  } else if (goal.budget && run->cost_p90 && *run->cost_p90 > *goal.budget) {
    notes.push_back(fmt::format("The median is within the budget, but one run in ten costs over {}.",
                                format_usd(*run->cost_p90)));
  }
}

}  // namespace

Forecast forecast(const Job& job, const Scenario& scenario) {
  Forecast result{predict(scenario)};
  if (job.length) {
    const Prediction& step = result.prediction;
    result.run = run_total(job, *job.length, scenario.workload, step.time.step, step.slowest);
    note_price(job, result.prediction.notes);
    note_checkpoints(job, *result.run, result.prediction);
  }
  if (const auto starved = input_note(job, result.prediction.time.step))
    result.prediction.notes.push_back(*starved);
  if (job.trials > 1) {
    result.prediction.notes.push_back(
        fmt::format("This is one trial of {}; `meshplan plan` packs them onto the cluster.", job.trials));
  }
  const Value& seq_len = job.document.nearest("training.seq_len");
  if (job.model.architecture->sample != SampleKind::sequence && seq_len.key == "seq_len") {
    result.prediction.notes.emplace_back(
        "training.seq_len is left aside: this model's samples are not text.");
  }
  note_goal(job.goal, result.run, result.prediction.notes);
  return result;
}

Scenario plain_scenario(const Job& job) {
  Scenario scenario = scenario_of(job, home_framework(job), plain_layout(job.layout, *job.cluster));
  if (const std::optional<Problem> problem = check(scenario)) job.refuse(*problem);
  return scenario;
}

}  // namespace meshplan
