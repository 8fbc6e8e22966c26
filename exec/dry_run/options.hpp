// What a dry run is asked for.
#pragma once

#include "hwprofiles/hardware.hpp"

namespace meshplan {

struct DryRunOptions {
  std::vector<std::string> command;  // It is a script and its arguments, or starts with a program.
  std::string python;
  Count steps = 3;
  Count rank = 0;
  Seconds timeout = 5 * kMinute;  // No step may take longer, nor may the start.
  std::string log;                // What the script prints is copied to this file.
  std::string traced_model;       // The model is saved to this file.
};

struct VirtualCluster {
  Cluster cluster;
  bool is_sized = false;  // The job gave its size, so a launcher's own does not count.
  bool unlimited = false;
};

}  // namespace meshplan
