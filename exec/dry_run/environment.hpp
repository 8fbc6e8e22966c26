// The command and the variables that put a script on the virtual GPU.
#pragma once

#include "base/process.hpp"
#include "exec/dry_run/options.hpp"

namespace meshplan {

struct VirtualLaunch {
  std::vector<std::string> command;
  std::vector<std::string> variables;
  std::string marker;  // Every process of the run has this variable, and no other does.
};

// Refuses a script or an interpreter that is not there.
VirtualLaunch virtual_launch(const DryRunOptions& options, const VirtualCluster& target,
                             const Scratch& scratch);

}  // namespace meshplan
