// Gathers what a calibration is fitted to: files, a lone step time, and this machine.
#pragma once

#include <functional>
#include <stop_token>

#include "exec/machine/machine.hpp"
#include "planner/calibration/calibration.hpp"

namespace meshplan {

struct ProbeOptions {
  // The budget is for the probes themselves, and starting the workers takes a few seconds more. The largest
  // sizes are left out where they would overrun it, and the smallest of each kind never is.
  Seconds budget = 2 * kMinute;
  std::optional<Count> ranks;  // The default is the launcher's, or all the GPUs, or two CPU processes.
  std::optional<DeviceKind> device;
  std::stop_token stop;
};

// The share done, from 0 to 1, and what is being timed. Only rank 0 is told.
using ProbeProgress = std::function<void(double, const Message&)>;

struct CalibrationRequest {
  std::vector<std::string> files;
  Measurements traced;        // These are the kernels and collectives of profiler traces.
  std::optional<Value> run;   // It is a map with `job` and `measured`.
  std::optional<Value> node;  // The fit starts from it, or else from the one that the measurements name.
  bool measures_here = false;
  Faults faults = Faults::leave_out;
  ProbeOptions probes;
};

// Returns nothing on a launcher's other ranks. Throws InputError, or Error if the probes fail.
std::optional<Calibration> run_calibration(const CalibrationRequest& request, const Catalogue& catalogue,
                                           const ProbeProgress& on_progress);

}  // namespace meshplan
