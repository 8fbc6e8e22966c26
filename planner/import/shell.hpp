// The words of a shell script, with its own variables put in. Nothing is run, and the environment is not
// read.
#pragma once

#include <map>

#include "base/documents/document.hpp"

namespace meshplan::configs {

// Stands in a word for what only running the script would tell.
inline constexpr char kUnknown = '\x01';

struct Script {
  std::vector<std::vector<Value>> commands;
  std::map<std::string, std::vector<Value>> variables;  // Each has the value that was set last.
};

Script parse_script(std::string_view text, const Origin& origin);

}  // namespace meshplan::configs
