// The configs of one run: those that were given, those that they name, and those that their tools ship.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "base/documents/document.hpp"

namespace meshplan::configs {

// JSON, YAML or TOML. Anything else is a script, and comes back as a scalar that holds its text.
Value read_config_file(const std::filesystem::path& path);

class ConfigFiles {
 public:
  // A file that is here already is not added again.
  void add(const std::filesystem::path& path);

  // A script writes this file itself.
  void add_written(const std::string& name, const std::string& text, const Origin& origin);

  // The config that a value names, or holds as JSON. `shipped_by` is the tool that may know it by name.
  std::optional<Value> claim(const Value& name, std::string_view shipped_by);

  // The first that was given, is wanted, and has not been claimed.
  std::optional<Value> claim_first(const std::function<bool(const Value&)>& is_wanted);

 private:
  struct File {
    std::filesystem::path path;
    Value document;
    bool is_claimed = false;
  };

  std::vector<File> files_;
  std::map<std::string, Value> written_;
};

// A file of planner/import/tables/.
Value import_table(std::string_view name);

}  // namespace meshplan::configs
