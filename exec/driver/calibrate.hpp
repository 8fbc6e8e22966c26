// Gathers what a calibration is fitted to: files, a lone step time, and this machine.
#pragma once

#include "exec/driver/probes.hpp"
#include "planner/calibration/calibration.hpp"

namespace meshplan {

struct CalibrationRequest {
  std::vector<std::string> files;
  std::optional<Value> run;   // a map with `job` and `measured`
  std::optional<Value> node;  // to start from; by default the one that the measurements name
  bool measures_here = false;
  ProbeOptions probes;
};

// Nothing on a launcher's other ranks. Throws InputError, or std::runtime_error if the probes fail.
std::optional<Calibration> run_calibration(const CalibrationRequest& request, const Catalogue& catalogue,
                                           const ProbeProgress& on_progress);

}  // namespace meshplan
