// Everything that the commands take from, and give to, the process around them.
#pragma once

#include <chrono>
#include "cli/commands.hpp"
#include "exec/machine/machine.hpp"
#include "planner/job/job_keys.hpp"
#include "report/format/table.hpp"

namespace meshplan::cli {

// What was typed for the flag of a job key.
struct TypedFlag {
  const JobKey* key = nullptr;
  std::optional<std::string> value;
  bool is_on = false;  // A boolean key's flag takes no value.
};

struct JobArguments {
  std::string file;
  std::vector<TypedFlag> flags;
  std::vector<std::string> settings;
  bool json = false;
};

// The job file, its common keys as flags, --set and --json; then `more`.
std::vector<Option> job_options(JobArguments& arguments, const std::vector<Option>& more = {});

// The document, then the flags, then each --set. job_document() starts from the file.
Value with_flags(Value document, const JobArguments& arguments);
Value job_document(const JobArguments& arguments);

// The same arguments as a shell would need them, each after a space; or without those that choose a cluster.
std::string quoted(const JobArguments& arguments, bool with_cluster);

// Colour is for a terminal only, and not under NO_COLOR.
Colour output_colour();

// Throws std::system_error if standard output is closed or full.
void print(std::string_view text);

// Prints a result as JSON or as text.
void print_result(bool json, const auto&... result) {
  print(json ? to_json(result...) : to_text(result..., output_colour()));
}

// These write a line to standard error, `warn` after the program's name. Nothing is lost if nobody listens.
void inform(const Message& message);
void warn(const Message& message);

// This refuses now what would fail after the work, or replace an input. An empty name passes.
void require_writable(const char* flag, const std::string& file);

// It rewrites one line of standard error on a terminal, and adds a line to a log at most every second.
class ProgressLine {
 public:
  // Nothing shows for this long.
  explicit ProgressLine(std::chrono::milliseconds delay = {});

  void show(const std::string& text, bool always = false);
  void show(double share, const std::string& text);
  void clear();

 private:
  bool on_terminal_;
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace meshplan::cli
