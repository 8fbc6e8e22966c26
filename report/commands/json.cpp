#include "report/commands/json.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "model/data/lengths.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/job/job_file.hpp"
#include "report/commands/json_value.hpp"

namespace meshplan {

Json memory_json(const MemoryUse& memory, const Node& node) {
  return {{"peak_allocated_gib", memory.allocated() / kGiB},
          {"peak_reserved_gib", (memory.reserved + memory.cached) / kGiB},
          {"peak_device_gib", (memory.device + memory.cached) / kGiB},
          {"needed_gib", memory.device / kGiB},
          {"resting_gib", memory.persistent / kGiB},
          {"capacity_gib", node.gpu.memory / kGiB},
          {"host_gib", memory.host / kGiB},
          {"host_capacity_gib", node.host_memory / kGiB},
          {"at_peak", parts_json(memory.at_peak, kGiB)}};
}

namespace {

Json run_json(const Job& job, const RunTotal& run) {
  Json json{{"steps", run.steps}, {"hours", run.time / kHour}};
  if (run.cost) json["usd"] = run.cost->value();
  json["hours_p90"] = run.time_p90 / kHour;
  if (run.cost_p90) json["usd_p90"] = run.cost_p90->value();
  json.update({{"training_hours", run.training / kHour},
               {"goodput", run.goodput()},
               {"failures", run.downtime.failures},
               {"lost_hours", run.downtime.lost_work / kHour}});
  if (job.model.architecture->sample == SampleKind::sequence) json["tokens"] = std::round(run.tokens);
  json.update({{"startup_seconds", run.startup / kSecond}, {"evaluation_hours", run.evaluation / kHour}});
  json["checkpoint"] = {{"gib", run.checkpoint.size / kGiB},
                        {"write_seconds", run.checkpoint.write / kSecond},
                        {"pause_seconds", run.checkpoint.pause / kSecond},
                        {"interval_seconds", run.interval / kSecond},
                        {"count", run.downtime.checkpoints}};
  const std::optional<Price>& price = job.price();
  if (price && !price->date.empty()) json["price_date"] = price->date;
  return json;
}

Json data_json(const Job& job, const DataUse& use) {
  Json json;
  if (job.lengths) json = {{"mean", job.lengths->mean}, {"std", job.lengths->spread}};
  if (const DataFile* read = file_of(job.lengths.get())) {
    const DataFile& file = *read;
    json["file"] = {{"rows", file.rows},
                    {"measured", file.measured},
                    {"counting", name_of(file.counting)},
                    {"columns", file.columns}};
  }
  json["padding"] = use.padding;
  json.update({{"truncated_tokens", use.truncated_tokens},
               {"truncated_sequences", use.truncated_sequences},
               {"wait", use.wait},
               {"mean_batch_tokens", use.mean_batch},
               {"worst_batch_tokens", use.worst_batch},
               {"worst_batch_tokens_p90", use.unlucky_batch}});
  if (use.packed) {
    json["packed"] = {{"saving", use.packed->saving},
                      {"global_batch", use.packed->global_batch},
                      {"micro_batch", use.packed->micro_batch}};
  }
  return json;
}

// A forecast for a changed job, in brief.
Json summary_json(const Forecast& forecast) {
  const Prediction& prediction = forecast.prediction;
  Json json{{"framework", prediction.scenario.workload.framework->name},
            {"layout", describe_layout(prediction.scenario.workload)},
            {"step_seconds", prediction.time.step / kSecond},
            {"needed_gib", prediction.memory.device / kGiB}};
  if (forecast.run) json["hours"] = forecast.run->time / kHour;
  if (forecast.run && forecast.run->cost) json["usd"] = forecast.run->cost->value();
  return json;
}

Json remedy_json(const Remedy& remedy) {
  Json json{{"change", remedy.change}, {"set", as_settings(remedy.edits)}};
  json.update(summary_json(remedy.forecast));
  return json;
}

Json remedies_json(const std::vector<Remedy>& remedies) {
  Json json = Json::array();
  for (const Remedy& remedy : remedies) json.push_back(remedy_json(remedy));
  return json;
}

Json offers_json(const std::vector<Offer>& offers) {
  Json json = Json::array();
  for (const Offer& offer : offers) {
    Json& entry = json.emplace_back(remedy_json(offer));
    entry["speedup"] = offer.speedup;
    if (!entry.contains("usd")) entry["usd"] = nullptr;
  }
  return json;
}

Json switches_json(const std::vector<Reliance>& reliances) {
  Json json = Json::array();
  for (const Reliance& each : reliances) {
    json.push_back({{"switch", name_of(each.which)},
                    {"set", as_settings({edit_of(each.which)})},
                    {"install", each.packages.empty() ? Json::array() : Json(split(each.packages, ' '))},
                    {"step_seconds_without", each.step_without / kSecond},
                    {"needed_gib_without", each.memory_without / kGiB},
                    {"safe_without", each.is_safe_without}});
  }
  return json;
}

// The value in YAML's flow style.
std::string flow(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_object()) return json.dump();
  std::string text;
  for (const auto& [key, value] : json.items())
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", key, flow(value));
  return "{" + text + "}";
}

}  // namespace

Json job_json(const Job& job, const Scenario& scenario) {
  Job filled = job;
  filled.run.storage_rate = storage_rate(job);
  return keys_json(resolved_job(std::move(filled), scenario.workload));
}

Json keys_json(const JobEdits& keys) {
  Json json;
  for (const JobEdit& key : keys) {
    Json* entry = &json;
    for (const std::string& name : split(key.key, '.')) entry = &(*entry)[name];
    std::visit(Overloaded{[](std::monostate) {}, [&](const auto& value) { *entry = value; }}, key.value);
  }
  return json;
}

std::vector<FilledKey> resolved_keys(const Job& job, const Scenario& scenario) {
  const Json resolved = job_json(job, scenario);
  std::vector<FilledKey> keys;
  for (const auto& [section, entries] : resolved.items()) {
    if (!entries.is_object()) {
      keys.push_back({section, flow(entries)});
      continue;
    }
    for (const auto& [key, value] : entries.items())
      keys.push_back({fmt::format("{}.{}", section, key), flow(value)});
  }
  return keys;
}

Json forecast_json(const Job& job, const Forecast& forecast) {
  const Prediction& prediction = forecast.prediction;
  const Workload& workload = prediction.scenario.workload;
  Json json{{"schema", kSchema},
            {"job", job_json(job, prediction.scenario)},
            {"family", name_of(family_of(workload.layout))},
            {"dp", workload.mesh().dp()},
            {"accumulation", workload.micro_batches()},
            {"parameters", prediction.counts.parameters},
            {"trainable_parameters", prediction.counts.trainable},
            {"flops_per_sample", prediction.counts.flops.value()},
            {"saved_gib_per_sample", prediction.counts.saved / kGiB},
            {"fits", prediction.fits()},
            {"fit_probability", prediction.fit_probability},
            {"tight", prediction.tight},
            {"limit", prediction.limit ? Json(name_of(*prediction.limit)) : Json()},
            {"step_seconds", prediction.time.step / kSecond},
            {"step_seconds_range", {prediction.fastest / kSecond, prediction.slowest / kSecond}},
            {"samples_per_second", prediction.samples_per_second()},
            {"mfu", prediction.mfu},
            {"bottleneck", name_of(bottleneck_of(prediction.time))},
            {"time", parts_json(prediction.time.parts, kSecond)},
            {"memory", memory_json(prediction.memory, job.cluster->node)}};
  if (workload.model().sample == SampleKind::sequence)
    json["tokens_per_second"] = prediction.tokens_per_second();
  if (const std::optional<Usd> cost = cost_of_million_tokens(job, forecast))
    json["usd_per_million_tokens"] = cost->value();
  if (forecast.data) json["data"] = data_json(job, *forecast.data);
  if (forecast.run) json["run"] = run_json(job, *forecast.run);
  json["notes"] = prediction.notes;
  return json;
}

std::string to_json(const Job& job, const Estimate& estimate) {
  Json json = forecast_json(job, estimate.forecast);
  if (!is_safe(estimate.forecast.prediction.memory, job.cluster->node))
    json["remedies"] = remedies_json(estimate.remedies);
  return dump(json);
}

Json effort_json(const SearchEffort& effort) {
  return {{"layouts", effort.layouts}, {"simulated", effort.simulated}, {"gap", effort.gap}};
}

Json plan_json(const Job& job, const Plan& plan) {
  Json json{{"schema", kSchema},
            {"plans", Json::array()},
            {"verdicts", Json::array()},
            {"rejected", Json::array()}};
  for (const Choice& choice : plan.choices) {
    json["plans"].push_back(forecast_json(job, choice.forecast));
    json["verdicts"].push_back(choice.verdict);
  }
  for (const Rejection& rejection : plan.rejected) {
    Json entry{{"family", name_of(rejection.family)}, {"reason", rejection.reason}, {"limit", nullptr}};
    if (rejection.memory) {
      if (const auto limit = limit_of(*rejection.memory, job.cluster->node)) entry["limit"] = name_of(*limit);
      entry["memory"] = memory_json(*rejection.memory, job.cluster->node);
    }
    json["rejected"].push_back(entry);
  }
  if (plan.choices.empty()) json["shortfall"] = plan.shortfall;
  if (plan.choices.empty() || plan.choices.front().forecast.prediction.tight)
    json["remedies"] = remedies_json(plan.remedies);
  json.update({{"switches", switches_json(plan.switches)},
               {"riskier", plan.riskier ? forecast_json(job, *plan.riskier) : Json()},
               {"frameworks", offers_json(plan.frameworks)},
               {"options", offers_json(plan.options)}});
  if (plan.on_one_node) json["on_one_node"] = summary_json(*plan.on_one_node);
  json["notes"] = plan.notes;
  json["search"] = effort_json(plan.effort);
  return json;
}

}  // namespace meshplan
