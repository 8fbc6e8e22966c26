// The commands that a shell script would start, with its variables put in and its branches followed. Nothing
// is run, and the environment is not read.
#pragma once

#include "base/documents/document.hpp"
#include "planner/import/shell_words.hpp"

namespace meshplan::configs {

struct ScriptCommand {
  std::vector<Value> words;
  ShellVariables variables;              // They are as the command finds them.
  std::optional<std::string> undecided;  // It stands in a branch that this variable decides.
};

struct Script {
  std::vector<ScriptCommand> commands;
  ShellVariables variables;
  std::map<std::string, std::string> files;  // It writes these here-documents.
};

// `given` stands for the environment, and wins over a value that only running the script would tell.
Script parse_script(std::string_view text, const Origin& origin, const ShellVariables& given);

}  // namespace meshplan::configs
