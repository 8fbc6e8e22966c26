// `meshplan dry-run`: a user's own script on a GPU that is not there.
#pragma once

#include "exec/dry_run/virtual_process.hpp"

namespace meshplan {

// The script failed, hung or never trained.
class ScriptFailure : public Error {
 public:
  ScriptFailure(const Message& message, const std::string& output)
      : Error(message), output_(std::make_shared<std::string>(output)) {}

  // The last lines that it printed, or where it hung. They are safe to print.
  [[nodiscard]] const std::string& output() const { return *output_; }

 private:
  std::shared_ptr<const std::string> output_;
};

// Only the job's cluster is used: the script decides the rest.
DryRun dry_run(const Value& job, const Catalogue& catalogue, const DryRunOptions& options,
               const Progress& progress = {});

}  // namespace meshplan
