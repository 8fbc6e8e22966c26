// From a job to the files that start its plan in the user's own stack. all_targets() lists where to.
#pragma once

#include <filesystem>

#include "planner/forecast/forecast.hpp"
#include "planner/targets/target.hpp"

namespace meshplan {

struct ExportRequest {
  std::vector<std::string> targets;  // These are a trainer, a launcher, or one of each.
  std::filesystem::path folder = "launch";
  std::string script;
  std::vector<std::string> arguments;  // They go to the script, or to the trainer's own program.
  std::string pretrained;              // A hub id or a folder of weights replaces the model's.
  std::string data;
  std::string image;
  std::string reward;                    // It names a function that scores completions, as module.function.
  std::filesystem::path working_folder;  // The job runs there. By default it is the current one.
  bool even_if_too_large = false;
  bool is_exact = false;  // Nothing is searched: open choices take their defaults, as in `estimate`.
};

struct LaunchFile {
  std::filesystem::path path;
  std::string name;  // The files and the command name it so, from the working folder.
  std::string text;
  bool executable = false;
};

struct Export {
  Job job;  // It has the trainer's framework, and the settings that the trainer fixes.
  Forecast forecast;
  std::vector<std::string> targets;  // A trainer that was taken by default is among them.
  std::vector<LaunchFile> files;
  std::string command;  // It is for a shell in the working folder.
  Messages notes;       // The targets' own come first, and then the forecast's.
  std::string trainer;  // It is empty for a plain script.
  bool has_data = false;
  bool has_program = false;  // Without one, it starts a script that the user has yet to name.
};

// Plans within what the targets can run, and makes the files in memory. Throws Error if nothing fits, and
// InputError for a job that the targets cannot run.
Export render_export(const Job& job, const ExportRequest& request);

// The same on the best of any clusters that the job leaves open.
Export render_export(const Value& document, const Catalogue& catalogue, const ExportRequest& request);

// Without `overwrite`, throws InputError and writes nothing if any of the files exists.
void write_export(const Export& result, bool overwrite);

}  // namespace meshplan
