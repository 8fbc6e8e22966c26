// Times kernels and collectives on this machine, or on a launcher's machines, through the worker.
#pragma once

#include <functional>
#include <stop_token>

#include "exec/machine/launcher.hpp"
#include "exec/machine/machine.hpp"
#include "model/protocol/measurement.hpp"

namespace meshplan {

struct ProbeOptions {
  // The budget is for the probes themselves, and starting the workers takes a few seconds more. The largest
  // sizes are left out where they would overrun it, and the smallest of each kind never is.
  Seconds budget = 2 * kMinute;
  Seconds timeout = 2 * kMinute;  // A rank may go this long without progress.
  std::optional<Count> ranks;     // The default is the launcher's, or all the GPUs, or two CPU processes.
  std::optional<DeviceKind> device;
  std::stop_token stop;
};

struct ProbeResults {
  // Each is of one rank while all the others do the same. Only rank 0 has any.
  std::vector<Timing> timings;
  Node node;
  Versions versions;
  bool reports = true;             // This process is rank 0.
  std::optional<Message> failure;  // The timings before a fault or an interruption are kept.
};

// The share done, from 0 to 1, and what is being timed. Only rank 0 is told.
using ProbeProgress = std::function<void(double, const Message&)>;

// Throws InputError for options that this machine or the launcher cannot meet.
ProbeResults run_probes(const Catalogue& catalogue, const ProbeOptions& options,
                        const std::optional<Launch>& launch, const ProbeProgress& on_progress);

}  // namespace meshplan
