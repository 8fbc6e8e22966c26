#include "exec/tracking/tracking.hpp"

#include <fmt/format.h>

#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/environment.hpp"
#include "base/files.hpp"
#include "base/messages/documents.hpp"
#include "base/messages/run.hpp"
#include "report/charts/trace.hpp"
#include "report/commands/json.hpp"
#include "report/commands/run.hpp"

namespace meshplan {
namespace {

constexpr Count kKeptFormat = 1;
constexpr const char* kIndex = "mlflow.json";
constexpr auto kArtifacts = names("report.json", "trace.json", "profile.yaml");

// Adds every number in a part of a report, by its dotted path.
void add_numbers(const nlohmann::json& part, const std::string& path, std::vector<Metric>& metrics) {
  if (part.is_number()) metrics.push_back({path, part.get<double>()});
  if (!part.is_object()) return;
  for (const auto& [key, value] : part.items()) {
    if (key != "job" && key != "schema") add_numbers(value, fmt::format("{}.{}", path, key), metrics);
  }
}

Tracked begin(std::string name, const std::string& report, std::initializer_list<const char*> parts,
              Count start_ms) {
  Tracked run{.name = std::move(name),
              .start_ms = start_ms,
              .end_ms = milliseconds_now(),
              .artifacts = {{"report.json", report}},
              .parent = environment("MLFLOW_RUN_ID")};
  const nlohmann::json json = nlohmann::json::parse(report);
  for (const char* part : parts) add_numbers(json.at(part), part, run.metrics);
  return run;
}

}  // namespace

Count milliseconds_now() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

Tracked tracked(const RunReport& report, Count start_ms) {
  const Workload& workload = report.request.workload;
  Tracked run =
      begin("meshplan run: " + workload.model().name, to_json(report), {"predicted", "measured"}, start_ms);
  run.failed = report.failure.has_value();
  for (const auto& [key, value] : resolved_keys(report.job, report.forecast.prediction.scenario))
    run.params[key] = value;
  run.params.insert({{"gpus", std::to_string(workload.gpus)},
                     {"per_gpu_batch", std::to_string(workload.layout.micro_batch)},
                     {"accumulation", std::to_string(workload.micro_batches())},
                     {"effective_batch", std::to_string(workload.recipe.global_batch)},
                     {"device", report.device_title},
                     {"transport", std::string(name_of(report.request.transport))},
                     {"seed", std::to_string(report.request.seed)}});
  const Measurement& measured = report.measured;
  for (Count step = 0; step < std::ssize(measured.steps); ++step) {
    run.metrics.push_back({"step_seconds", measured.steps[step] / kSecond, step});
    if (!report.is_rehearsal())
      run.metrics.insert(run.metrics.end(), {{"loss", measured.losses[step], step},
                                             {"grad_norm", measured.grad_norms[step], step}});
  }
  if (report.request.traces && !report.failure)
    run.artifacts["trace.json"] = to_chrome_trace(recording_of(report));
  return run;
}

Tracked tracked(const Calibration& calibration, const SavedProfile& saved, Count start_ms) {
  const Provenance& provenance = calibration.provenance;
  Tracked run = begin("meshplan calibrate: " + provenance.hardware, to_json(calibration, saved),
                      {"constants", "errors"}, start_ms);
  run.params = {{"hardware", provenance.hardware},
                {"base", provenance.base},
                {"gpus", std::to_string(calibration.node.gpus)}};
  run.artifacts["profile.yaml"] = to_profile(calibration.node, provenance);
  return run;
}

void keep(const Tracked& run, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (const auto& [name, text] : run.artifacts) write_file(folder / name, text);
  nlohmann::json json{{"format", kKeptFormat}, {"name", run.name},     {"start_ms", run.start_ms},
                      {"end_ms", run.end_ms},  {"failed", run.failed}, {"params", run.params},
                      {"parent", run.parent},  {"id", run.id},         {"metrics", nlohmann::json::array()}};
  for (const auto& [key, value, step] : run.metrics) {
    if (std::isfinite(value)) json["metrics"].push_back({key, value, step});
  }
  write_file(folder / kIndex, json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

// These are our own files, and may be larger than any that a user types.
Tracked read_kept(const std::filesystem::path& folder) try {
  const nlohmann::json json = nlohmann::json::parse(std::ifstream(folder / kIndex));
  if (json.at("format") > kKeptFormat)
    throw InputError({folder.string()},
                     {.reason = msg::file_format_too_new, .hint = msg::file_update_meshplan});
  Tracked run{.name = json.at("name"),
              .start_ms = json.at("start_ms"),
              .end_ms = json.at("end_ms"),
              .failed = json.at("failed"),
              .params = json.at("params"),
              .parent = json.at("parent"),
              .id = json.at("id")};
  for (const nlohmann::json& metric : json.at("metrics"))
    run.metrics.push_back({metric.at(0), metric.at(1), metric.at(2)});
  for (const std::string_view name : kArtifacts) {
    if (const std::ifstream file(folder / name, std::ios::binary); file)
      run.artifacts[std::string(name)] = (std::ostringstream() << file.rdbuf()).str();
  }
  return run;
} catch (const nlohmann::json::exception&) {
  throw InputError({folder.string()},
                   {.reason = msg::mlflow_folder_incomplete, .hint = msg::mlflow_name_kept_folder});
}

}  // namespace meshplan
