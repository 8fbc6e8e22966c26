// Runs a user's command on the virtual GPU, and ends every process that it started.
#pragma once

#include "base/process.hpp"
#include "base/progress.hpp"
#include "exec/dry_run/options.hpp"
#include "exec/dry_run/script_report.hpp"

namespace meshplan {

struct ScriptEnd {
  std::optional<ScriptReport> report;  // It has none if the script never used the GPU.
  std::optional<Count> launcher_ranks;
  bool finished = false;  // It took its steps, or ended well after fewer.
  Message failure;        // Otherwise this says how it ended.
  std::string output;     // These are the last lines that it printed.
};

// Throws where the script needs what the virtual GPU lacks. The report's log lasts as long as `scratch`.
ScriptEnd run_virtually(const DryRunOptions& options, const VirtualCluster& target, const Scratch& scratch,
                        const Progress& progress);

}  // namespace meshplan
