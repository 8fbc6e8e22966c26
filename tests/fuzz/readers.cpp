#include "tests/fuzz/readers.hpp"

#include <cmath>
#include <fstream>

#include "base/documents/csv.hpp"
#include "base/process.hpp"
#include "planner/calibration/measurement_reader.hpp"
#include "planner/calibration/measurements.hpp"
#include "planner/capacity/cluster_space.hpp"
#include "planner/diagnosis/diagnose.hpp"
#include "planner/forecast/forecast.hpp"
#include "planner/import/import.hpp"
#include "planner/job/job_file.hpp"
#include "planner/job/prices.hpp"
#include "report/commands/diagnosis.hpp"
#include "report/commands/export.hpp"
#include "report/commands/json.hpp"

namespace meshplan {
namespace {

// Larger programs only make the fuzzer slow.
constexpr Count kMostBlockPasses = 2000;

std::string saved(const char* name, const std::string& bytes) {
  static const Scratch kFolder;
  std::ofstream(kFolder.file(name), std::ios::binary) << bytes;
  return kFolder.file(name);
}

void forecast_job(const Job& job) {
  const Scenario scenario = plain_scenario(job);
  if (std::ssize(job.model.architecture->blocks) * scenario.workload.layout.chunks() > kMostBlockPasses)
    return;
  const Forecast result = forecast(job, scenario);
  const Seconds whole = result.run ? result.run->time : Seconds();
  for (const double figure : {result.prediction.time.step.value(), result.prediction.memory.device.value(),
                              result.prediction.mfu, whole.value()}) {
    if (!std::isfinite(figure) || figure < 0)
      throw std::logic_error("a figure is negative or not finite: " + to_json(job, Estimate{result}));
  }
}

void forecast_with(const char* key, const std::string& path) {
  Value document = parse_yaml("{model: gpt2, cluster: {nodes: 2}}", "");
  document.set(key, scalar(path, {}));
  forecast_job(read_job(document, Catalogue()));
}

void import_as(const char* name, const std::string& bytes) {
  static_cast<void>(to_text(import_configs({saved(name, bytes)}, {}, Catalogue())));
}

void read_with(Reader reader, const std::string& bytes) {
  const bool is_json = bytes.starts_with('{');
  switch (reader) {
    case Reader::job:
      return forecast_job(
          read_cluster_space(read_document(saved(is_json ? "job.json" : "job.yaml", bytes)), Catalogue())
              .job());
    case Reader::config: return forecast_with("model", saved("config.json", bytes));
    case Reader::profile:
      return forecast_with(bytes.find("sm_count") != std::string::npos ? "cluster.gpu" : "cluster.node",
                           saved("profile.yaml", bytes));
    case Reader::data: return forecast_with("training.lengths", saved("data", bytes));
    case Reader::table:
      return static_cast<void>(read_prices(scalar(saved("prices.csv", bytes), {}), Catalogue().node_names()));
    case Reader::runs: return MeasurementReader(Catalogue(), std::nullopt).add_file(saved("runs.txt", bytes));
    case Reader::evidence:
      return static_cast<void>(to_html(diagnose({saved("evidence", bytes)}, Catalogue())));
    case Reader::import:
      if (is_json) return import_as("config.json", bytes);
      if (bytes.find("\n[") != std::string::npos) return import_as("config.toml", bytes);
      return import_as(bytes.starts_with("#!") ? "train.sh" : "config.yaml", bytes);
  }
}

}  // namespace

bool feed(Reader reader, const std::string& bytes) {
  try {
    read_with(reader, bytes);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace meshplan
