// Plans what a job leaves open, and trains with that layout.
#pragma once

#include <functional>
#include <stop_token>

#include "exec/machine/launcher.hpp"
#include "exec/machine/machine.hpp"
#include "planner/forecast/run_report.hpp"

namespace meshplan {

struct RunOptions {
  std::optional<Count> steps;
  std::uint64_t seed = 0;
  double learning_rate = 3e-4;
  Seconds timeout = 2 * kMinute;
  std::string data;
  std::string dump;
  MachineUse machine;
  std::optional<Transport> transport;
  bool rehearse = false;
  std::optional<Count> rank;  // A rehearsal runs this rank, or else the first of the fullest stage.
  bool force = false;
  bool traces = false;
  std::string checkpoint;
  std::optional<Count> checkpoint_every;
};

// A run that is ready to start: its report has nothing measured yet.
struct Run {
  RunReport report;
  std::vector<RankConfig> ranks;  // This machine starts a worker for each.

  // Only one process of a run has anything to show.
  [[nodiscard]] bool reports() const { return report.is_rehearsal() || ranks.front().rank == 0; }
};

// Throws InputError for what the worker cannot run, and Error for a job predicted not to fit.
Run prepare_run(Value document, const ProfileFolders& folders, const RunOptions& options,
                const std::optional<Launch>& launch);

// A failure or an interruption is in the report, with the steps measured before it.
RunReport execute(Run run, const std::function<void(const Measurement&)>& on_step,
                  const std::stop_token& stop = {});

// The job as this machine alone would run it, in its own framework.
Job job_on_this_machine(Value document, const ProfileFolders& folders, const MachineUse& use,
                        Messages& notes);

}  // namespace meshplan
