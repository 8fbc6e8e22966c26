// The commands that help to set meshplan up, and the list of all commands.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "exec/driver/doctor.hpp"
#include "planner/job/job_keys.hpp"
#include "planner/targets/target.hpp"
#include "report/commands/schema.hpp"

namespace meshplan::cli {
namespace {

enum class Shell : std::uint8_t { bash, zsh, fish };
constexpr auto enum_names(Shell /*tag*/) { return names("bash", "zsh", "fish"); }

// The values that may follow a word. They are built-in names only, so that nothing from a user's file enters
// a script.
std::vector<std::pair<std::string, std::vector<std::string>>> known_values() {
  const Catalogue catalogue;
  std::vector<std::string> targets;
  std::ranges::transform(all_targets(), std::back_inserter(targets), &Target::name);
  std::vector<std::pair<std::string, std::vector<std::string>>> values;
  for (const JobKey* key : keys_with_flags()) {
    if (key->choices != nullptr) values.emplace_back(key->flag.name, key->choices_in(catalogue));
    if (key->path == "training.framework") values.emplace_back("--to", targets);
  }
  values.emplace_back("list", key_rows::spellings<Listed>(catalogue));
  values.emplace_back("completion", key_rows::spellings<Shell>(catalogue));
  return values;
}

std::vector<std::string> flags_of(const Command& command) {
  std::vector<std::string> flags{"--help"};
  for (const Option& option : command.options) {
    if (option.names.starts_with('-')) flags.push_back(split(option.names, ',').back());
  }
  return flags;
}

// Where no word matches, the shell offers files.
std::string bash_completion() {
  std::string commands = "--help --version";
  std::string cases;
  for (const auto& [before, values] : known_values())
    cases += fmt::format("    *:{}:*) words='{}' ;;\n", before, fmt::join(values, " "));
  for (const Command& command : all_commands()) {
    commands += " " + command.name;
    cases += fmt::format("    {}:*:-*) words='{}' ;;\n", command.name, fmt::join(flags_of(command), " "));
  }
  return fmt::format(R"sh(_meshplan() {{
  local words='' word=${{COMP_WORDS[COMP_CWORD]}}
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD-1]}}:$word in
{}  esac
  ((COMP_CWORD > 1)) || words='{}'
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _meshplan meshplan
)sh",
                     cases, commands);
}

std::string fish_completion() {
  std::string text;
  for (const Command& command : all_commands()) {
    text += fmt::format("complete -c meshplan -f -n __fish_use_subcommand -a {}\n", command.name);
    for (const std::string& flag : flags_of(command))
      text += fmt::format("complete -c meshplan -n '__fish_seen_subcommand_from {}' -l {}\n", command.name,
                          flag.substr(2));
  }
  for (const auto& [before, values] : known_values()) {
    const std::string when = before.starts_with("--") ? "-r -l " + before.substr(2)
                                                      : "-f -n '__fish_seen_subcommand_from " + before + "'";
    text += fmt::format("complete -c meshplan {} -a '{}'\n", when, fmt::join(values, " "));
  }
  return text;
}

std::string completion_for(Shell shell) {
  if (shell == Shell::fish) return fish_completion();
  return (shell == Shell::zsh ? "autoload -U +X compinit bashcompinit && compinit && bashcompinit\n" : "") +
         bash_completion();
}

}  // namespace

std::vector<Command> setup_commands() {
  const auto json = std::make_shared<bool>();
  const auto shell = std::make_shared<std::string>();
  return {{"doctor",
           "Show what this machine has for planning and running",
           "Examples:\n  meshplan doctor",
           {json_option(*json)},
           [json] {
             print_result(*json, examine());
             return kAnswered;
           }},
          {"schema",
           "Print a JSON Schema for jobs, for editors",
           "Examples:\n  meshplan schema > job.schema.json",
           {{"--json", json.get(), "", "Changes nothing: a schema is JSON"}},
           [] {
             print(job_schema(user_catalogue()));
             return kAnswered;
           }},
          {"completion",
           "Print a script that completes commands in a shell",
           "Examples:\n  source <(meshplan completion bash)",
           {{"shell", shell.get(), "SHELL", "bash, zsh or fish", true}},
           [shell] {
             print(completion_for(read_enum<Shell>(scalar(*shell, {"completion"}))));
             return kAnswered;
           }}};
}

std::vector<Command> all_commands() {
  std::vector<Command> all;
  for (const auto group : {planning_commands, dry_run_commands, explaining_commands, launching_commands,
                           running_commands, measuring_commands, setup_commands})
    std::ranges::move(group(), std::back_inserter(all));
  return all;
}

}  // namespace meshplan::cli
