// The commands as data, so that only main.cpp needs the argument parser.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace meshplan::cli {

inline constexpr int kAnswered = 0;
inline constexpr int kFailed = 1;
inline constexpr int kBadInput = 2;
inline constexpr int kInterrupted = 130;  // A shell gives this for SIGINT.

// Values stay as they were typed; the command reads them, so that every refusal has one form.
struct Option {
  std::string names;  // It is like "-o,--output", or a word for a positional option.
  std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*> target;
  std::string value_name;
  std::string help;
  bool required = false;
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;
  std::vector<Option> options;
  std::function<int()> run;  // It owns what the options point to, and returns the exit status.
  std::vector<std::string>* after_dashes = nullptr;  // It takes the words after "--".
};

inline Option json_option(bool& json) { return {"--json", &json, "", "Print one JSON object"}; }

std::vector<Command> planning_commands();
std::vector<Command> running_commands();
std::vector<Command> dry_run_commands();
std::vector<Command> explaining_commands();
std::vector<Command> launching_commands();
std::vector<Command> measuring_commands();
std::vector<Command> setup_commands();
std::vector<Command> all_commands();

}  // namespace meshplan::cli
