// Starts the user's own script on this machine, from the files that `meshplan export` would write.
#pragma once

#include "base/process.hpp"
#include "exec/driver/run.hpp"
#include "planner/export/export.hpp"

namespace meshplan {

class ScriptRun {
 public:
  // `command` is the script and its arguments. `targets` may name a trainer.
  ScriptRun(Value document, const ProfileFolders& folders, const RunOptions& options,
            std::vector<std::string> targets, const std::vector<std::string>& command);

  [[nodiscard]] const Export& files() const { return files_; }

  // Shares this process's terminal, passes signals on, and returns the launcher's status as a shell would.
  [[nodiscard]] int start() const;

 private:
  Scratch scratch_;
  Export files_;
};

}  // namespace meshplan
