// Launch scripts, and the workloads that hold one.
#pragma once

#include "planner/import/draft.hpp"
#include "planner/import/shell_words.hpp"

namespace meshplan::configs {

// Reads a shell script or a bare list of arguments, with the configs that it names. Returns false if it
// starts no training.
bool read_script(const Value& text, const ShellVariables& given, Draft& draft);

// Reads an AI Runtime workload. Returns false if the config is none.
bool read_workload(const Value& config, const ShellVariables& given, Draft& draft);

// Reads a trainer's config that no script named. Returns false if it is none.
bool read_trainer_config(const Value& config, Draft& draft);

}  // namespace meshplan::configs
