// From a job to the files that start its plan in the user's own stack. all_targets() lists where to.
#pragma once

#include <filesystem>
#include <stdexcept>

#include "planner/export/target.hpp"
#include "planner/forecast/forecast.hpp"

namespace meshplan {

struct ExportRequest {
  std::vector<std::string> targets;  // a trainer, a launcher, or one of each
  std::filesystem::path folder = "launch";
  std::string script;                  // the user's own
  std::vector<std::string> arguments;  // for it, or for the trainer's own program
  std::string pretrained;              // a hub id or a folder of weights, instead of the model's
  std::string data;
  std::string image;                     // of a container
  std::filesystem::path working_folder;  // where the job runs and paths start; by default the current one
  bool even_if_too_large = false;
};

struct LaunchFile {
  std::filesystem::path path;  // absolute
  std::string name;            // from the working folder, as the files and the command name it
  std::string text;
  bool executable = false;
};

struct Export {
  Job job;  // as it was planned: under the trainer's framework, with what the trainer fixes
  Forecast forecast;
  std::vector<std::string> targets;  // with any trainer that was taken by default
  std::vector<LaunchFile> files;
  std::string command;  // for a shell in the working folder
  Messages notes;
};

// No layout that the targets can run fits in memory.
class NothingFits : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Plans within what the targets can run, and makes the files in memory. Throws NothingFits, or InputError for
// a job that the targets cannot run.
Export render_export(const Job& job, const ExportRequest& request);

// The same on the best of any clusters that the job leaves open.
Export render_export(const Value& document, const Catalogue& catalogue, const ExportRequest& request);

// Without `overwrite`, throws InputError and writes nothing if any of the files exists.
void write_export(const Export& result, bool overwrite);

}  // namespace meshplan
