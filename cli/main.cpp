#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <iostream>

#include "base/enums.hpp"
#include "base/error.hpp"
#include "base/heap.hpp"
#include "base/messages/cli.hpp"
#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"

namespace meshplan::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  meshplan plan --model llama-3.1-8b --node p5.48xlarge --nodes 2 --seq-len 8192 --tokens 2B
  meshplan estimate job.yaml --set layout.strategy=fsdp
  meshplan list nodes

Exit status: 0 for an answer, 1 when nothing fits or a run fails, 2 for bad input.)";

void add_option(CLI::App& app, const Option& option) {
  std::visit(Overloaded{[&](bool* flag) { app.add_flag(option.names, *flag, option.help); },
                        [&](auto* value) {
                          CLI::Option* added = app.add_option(option.names, *value, option.help);
                          added->type_name(option.value_name)->required(option.required);
                          // A repeated flag takes one value each time, and leaves the job's file alone.
                          if (added->nonpositional()) added->allow_extra_args(false);
                        }},
             option.target);
}

// CLI11 would only say that the word was not expected.
void refuse_unknown_words(const CLI::App& app) {
  const std::vector<std::string> words = app.remaining(true);
  if (words.empty()) return;
  std::vector<std::string> known;
  if (app.get_subcommands().empty()) {
    for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  } else {
    for (const CLI::Option* option : app.get_subcommands().front()->get_options()) {
      if (option->nonpositional()) known.push_back(option->get_name());
    }
  }
  const std::string word = words.front().substr(0, words.front().find('='));
  throw InputError({}, {"", msg::quoted(word), msg::cli_not_understood, suggest(word, known)});
}

int run(int argc, char** argv) {
  CLI::App app(
      "Plans distributed training: which layout, whether it fits, how long it takes and what it costs.",
      "meshplan");
  app.footer(kExamples)->allow_extras()->require_subcommand(0, 1);
  app.set_version_flag("--version", "meshplan " MESHPLAN_VERSION);
  const std::vector<Command> commands = all_commands();
  for (const Command& command : commands) {
    // Building a parser takes longer than an estimate, so only the command that was typed gets its options.
    CLI::App* parser = app.add_subcommand(command.name, command.summary)->footer(command.examples);
    if (argc < 2 || command.name != argv[1]) continue;
    for (const Option& option : command.options) add_option(*parser, option);
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    if (command.after_dashes == nullptr || dashes == argv + argc) continue;
    command.after_dashes->assign(dashes + 1, argv + argc);
    argc = static_cast<int>(dashes - argv);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw InputError({}, {.reason = msg::verbatim(error.what()), .hint = msg::cli_see_help});
  }
  refuse_unknown_words(app);
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return command.run();
  }
  std::cerr << app.help();
  return kBadInput;
}

}  // namespace
}  // namespace meshplan::cli

int main(int argc, char** argv) {
  meshplan::keep_freed_memory();
  // A closed pipe or a limit on file size then shows as a failed write, which gets a message.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
  try {
    return meshplan::cli::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "meshplan: " << error.what() << '\n';
    return dynamic_cast<const meshplan::InputError*>(&error) != nullptr ? meshplan::cli::kBadInput
                                                                        : meshplan::cli::kFailed;
  }
}
