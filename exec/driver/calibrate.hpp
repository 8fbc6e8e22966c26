// Gathers what a calibration is fitted to: files, a lone step time, and this machine.
#pragma once

#include "exec/driver/probes.hpp"
#include "planner/calibration/calibration.hpp"

namespace meshplan {

struct CalibrationRequest {
  std::vector<std::string> files;
  std::optional<Value> run;   // It is a map with `job` and `measured`.
  std::optional<Value> node;  // The fit starts from it, or else from the one that the measurements name.
  bool measures_here = false;
  ProbeOptions probes;
};

// Returns nothing on a launcher's other ranks. Throws InputError, or Error if the probes fail.
std::optional<Calibration> run_calibration(const CalibrationRequest& request, const Catalogue& catalogue,
                                           const ProbeProgress& on_progress);

}  // namespace meshplan
