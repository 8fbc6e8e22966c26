// What a run or a calibration tells MLflow, and its form on disk while a server is out of reach.
#pragma once

#include <filesystem>
#include <map>

#include "planner/forecast/run_report.hpp"
#include "report/commands/calibration.hpp"

namespace meshplan {

struct Metric {
  std::string key;
  double value = 0;
  Count step = 0;
};

struct Tracked {
  std::string name;
  Count start_ms = 0;  // Times count from the Unix epoch, as in MLflow.
  Count end_ms = 0;
  bool failed = false;
  std::map<std::string, std::string> params;
  std::vector<Metric> metrics;
  std::map<std::string, std::string> artifacts;  // The keys are file names.
  std::string parent;                            // This run is nested under the one with this id.
  std::string id;                                // MLflow gives it once the run exists.
};

Count milliseconds_now();

Tracked tracked(const RunReport& report, Count start_ms);
Tracked tracked(const Calibration& calibration, const SavedProfile& saved, Count start_ms);

// Writes the artifacts into a folder of their own, and the rest into mlflow.json beside them.
void keep(const Tracked& run, const std::filesystem::path& folder);
Tracked read_kept(const std::filesystem::path& folder);

}  // namespace meshplan
