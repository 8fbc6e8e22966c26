#include "planner/forecast/forecast.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/messages/data.hpp"
#include "base/messages/forecast.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

// This is several times the largest step that anyone has published, in tokens.
constexpr double kUnlikelyStep = 5e8;

void note_batch(const Job& job, Messages& notes) {
  const double tokens = real(job.recipe.global_batch) * real(job.recipe.seq_len);
  const std::string& typed = job.document.nearest("training.global_batch").text;
  if (job.model.architecture->sample == SampleKind::sequence && tokens >= kUnlikelyStep && !typed.empty() &&
      lower_case(typed).find("token") == std::string::npos)
    notes.insert(notes.begin(), msg::note_batch_may_be_tokens(typed, format_count(tokens)));
}

void note_price(const Job& job, Messages& notes) {
  const Node& node = job.cluster->node;
  const std::optional<Price>& price = job.price();
  if (node.gpu.is_cpu) return;
  if (!price) {
    notes.push_back(msg::note_no_price(price_kind(job)));
    return;
  }
  const std::string key = job.spot ? "price.spot_usd_per_hour" : "price.usd_per_hour";
  if (std::ranges::count(node.guessed, key) > 0) {
    notes.push_back(msg::note_price_guessed(price_kind(job)));
  } else if (price->date == "undated") {
    notes.push_back(msg::note_price_undated(price_kind(job)));
  }
  if (job.spot)
    notes.push_back(msg::note_spot_interruptions(fmt::format("{:g}", job.run.node_hours_per_interruption)));
  if (job.cluster->gpus < node.gpus) notes.push_back(msg::note_whole_node_cost);
}

void note_checkpoints(const Job& job, const RunTotal& run, Prediction& prediction) {
  const Bytes staged = run.checkpoint.size / real(job.cluster->nodes());
  const Bytes room = job.cluster->node.host_memory - prediction.memory.host;
  if (job.run.checkpoint == CheckpointMode::async && room >= Bytes() && staged > room)
    prediction.notes.push_back(msg::note_checkpoint_host_memory(staged, room));
  const Seconds training = run.steps * step_with_input(job, prediction.time.step);
  if (run.downtime.mean - training > training) prediction.notes.push_back(msg::note_mostly_downtime);
}

void note_evaluation(Prediction& prediction) {
  Scenario without = prediction.scenario;
  const Count batch = evaluation_batch(without.workload);
  if (batch <= 1) return;
  without.workload.recipe.evaluation = {};
  if (Simulation(without, network_rate(*without.cluster)).least_memory().allocated() <
      prediction.memory.allocated())
    prediction.notes.push_back(msg::note_evaluation_peak(batch));
}

void note_goal(const Goal& goal, const RunTotal& run, Messages& notes) {
  if (goal.deadline && run.time > *goal.deadline) {
    notes.push_back(msg::note_misses_deadline(*goal.deadline, run.time - *goal.deadline));
  } else if (goal.deadline && run.time_p90 > *goal.deadline) {
    notes.push_back(msg::note_may_miss_deadline(run.time_p90));
  }
  if (goal.budget && run.cost && *run.cost > *goal.budget) {
    notes.push_back(msg::note_over_budget(*run.cost - *goal.budget, *goal.budget));
  } else if (goal.budget && run.cost_p90 && *run.cost_p90 > *goal.budget) {
    notes.push_back(msg::note_may_go_over_budget(*run.cost_p90));
  }
}

}  // namespace

Message price_kind(const Job& job) { return job.spot ? msg::price_kind_spot : msg::price_kind_on_demand; }

Forecast forecast(const Job& job, const Scenario& scenario, const std::optional<MemoryUse>& known) {
  Forecast result{predict(scenario, known)};
  const Seconds step = result.prediction.time.step;
  Messages& notes = result.prediction.notes;
  result.data = data_use(job, result.prediction);
  if (result.data)
    std::ranges::move(data_notes(job, result.prediction, *result.data), std::back_inserter(notes));
  note_evaluation(result.prediction);
  note_batch(job, notes);
  if (job.length) {
    result.run = run_total(job, *job.length, scenario, step, result.prediction.slowest);
    note_price(job, notes);
    note_checkpoints(job, *result.run, result.prediction);
  }
  if (const std::optional<Message> starved = input_note(job, step)) notes.push_back(*starved);
  if (job.trials > 1) notes.push_back(msg::note_one_trial(job.trials));
  if (job.model.architecture->sample != SampleKind::sequence &&
      job.document.nearest("training.seq_len").key == "seq_len")
    notes.push_back(msg::note_seq_len_ignored);
  if (result.run) {
    note_goal(job.goal, *result.run, notes);
  } else if (job.goal.deadline || job.goal.budget) {
    notes.push_back(msg::note_goal_needs_length);
  }
  return result;
}

std::optional<Usd> cost_of_million_tokens(const Job& job, const Forecast& forecast) {
  constexpr double kMillion = 1e6;
  const std::optional<Price>& price = job.price();
  if (!price || job.model.architecture->sample != SampleKind::sequence) return std::nullopt;
  if (forecast.run && forecast.run->cost) return *forecast.run->cost * (kMillion / forecast.run->tokens);
  return price->rate * real(job.cluster->nodes()) *
         (kSecond * (kMillion / forecast.prediction.tokens_per_second()));
}

Scenario plain_scenario(const Job& job) {
  Scenario scenario = scenario_of(job, home_framework(job), plain_layout(job.layout, *job.cluster));
  if (const std::optional<Problem> problem = check(scenario)) job.refuse(*problem);
  return scenario;
}

}  // namespace meshplan
