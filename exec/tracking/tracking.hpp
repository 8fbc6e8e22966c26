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
  Count start_ms = 0;  // since the epoch
  Count end_ms = 0;
  bool failed = false;
  std::map<std::string, std::string> params;
  std::vector<Metric> metrics;
  std::map<std::string, std::string> artifacts;  // by file name
  std::string parent;                            // MLflow's id of the run that this is nested under
  std::string id;                                // and of this one, once it exists
};

Count milliseconds_now();

Tracked tracked(const RunReport& report, Count start_ms);
Tracked tracked(const Calibration& calibration, const SavedProfile& saved, Count start_ms);

// Into a folder of its own: the artifacts, and mlflow.json with the rest.
void keep(const Tracked& run, const std::filesystem::path& folder);
Tracked read_kept(const std::filesystem::path& folder);

}  // namespace meshplan
