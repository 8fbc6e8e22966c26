// What one command of a script starts, and with which arguments.
#pragma once

#include "planner/import/shell.hpp"
#include "planner/import/tools.hpp"

namespace meshplan::configs {

struct Launch {
  std::optional<Tool> tool;
  std::string command;          // It is the tool's own, such as `dpo`.
  Value arguments;              // They are a map, whether they were `--name value` or `name=value`.
  std::optional<Value> config;  // It names the file that the arguments override.
  std::vector<Value> unknown;   // These words may stand for any arguments.
  bool trains = true;           // A tool's other commands serve or convert a model.
  bool serves = false;          // It starts a generation server.
  bool has_launcher = false;
};

Launch launch_of(const std::vector<Value>& words);

}  // namespace meshplan::configs
