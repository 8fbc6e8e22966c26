#include "cli/terminal.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "base/environment.hpp"
#include "base/inputs.hpp"
#include "base/messages/cli.hpp"
#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "planner/export/template.hpp"
#include "planner/job/job_file.hpp"

namespace meshplan::cli {
namespace {

constexpr std::chrono::milliseconds kTerminalRefresh{100};
constexpr std::chrono::milliseconds kLogRefresh{1000};
constexpr int kProgressBarWidth = 20;

void write_error(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

std::string shell_word(const std::string& word) { return quote(word, Syntax::shell); }

}  // namespace

std::vector<Option> job_options(JobArguments& arguments, const std::vector<Option>& more) {
  if (arguments.flags.empty()) {
    for (const JobKey* key : keys_with_flags()) arguments.flags.push_back({key});
  }
  std::vector<Option> options{
      {"job", &arguments.file, "FILE", "A job file, YAML or JSON; - reads standard input"}};
  for (TypedFlag& typed : arguments.flags) {
    const KeyFlag& flag = typed.key->flag;
    options.push_back({std::string(flag.name), &typed.value, "VALUE",
                       std::string(flag.help.empty() ? typed.key->help->english : flag.help)});
    if (typed.key->type == JobKey::Type::flag) options.back().target = &typed.is_on;
  }
  options.push_back({"--set", &arguments.settings, "KEY=VALUE",
                     "Any key of the job, such as layout.tp=2; may be repeated"});
  options.push_back(json_option(arguments.json));
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

Value job_document(const JobArguments& arguments) {
  Value document = arguments.file.empty() ? Value() : read_document(arguments.file);
  if (document.find("model_type") != nullptr) {
    throw InputError(document.origin,
                     {.reason = msg::cli_config_is_no_job, .hint = msg::cli_pass_with_model});
  }
  return with_flags(std::move(document), arguments);
}

Value with_flags(Value document, const JobArguments& arguments) {
  for (const auto& [key, value, is_on] : arguments.flags) {
    if (value || is_on)
      override_key(document, std::string(key->path),
                   scalar(value.value_or("true"), {std::string(key->flag.name)}));
  }
  for (const std::string& setting : arguments.settings) apply_setting(document, setting);
  return document;
}

std::string quoted(const JobArguments& arguments, bool with_cluster) {
  std::string text = arguments.file.empty() ? "" : " " + shell_word(arguments.file);
  for (const auto& [key, value, is_on] : arguments.flags) {
    const std::string flag = " " + std::string(key->flag.name);
    const bool chooses =
        key->path.starts_with("cluster.") && key->path != "cluster.prices" && key->path != "cluster.gpu";
    if (value && (with_cluster || !chooses)) text += flag + " " + shell_word(*value);
    if (is_on) text += flag;
  }
  for (const std::string& setting : arguments.settings) text += " --set " + shell_word(setting);
  return text;
}

Colour output_colour() {
  const bool wanted =
      ::isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  return wanted ? Colour::on : Colour::off;
}

void inform(const Message& message) { write_error(printable(wording(message)) + "\n"); }

void warn(const Message& message) { inform(msg::cli_named(message)); }

void require_writable(const char* flag, const std::string& file) {
  if (file.empty()) return;
  note_output(flag, file);
  const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
  if (::access(folder.c_str(), W_OK) != 0 || std::filesystem::is_directory(file)) {
    throw InputError({flag},
                     {"", msg::quoted(file), msg::cli_cannot_be_written, msg::cli_name_writable_file});
  }
}

ProgressLine::ProgressLine(std::chrono::milliseconds delay)
    : on_terminal_(::isatty(STDERR_FILENO) != 0), next_(std::chrono::steady_clock::now() + delay) {}

void ProgressLine::show(const std::string& text, bool always) {
  const auto now = std::chrono::steady_clock::now();
  if (!always && now < next_) return;
  next_ = now + (on_terminal_ ? kTerminalRefresh : kLogRefresh);
  is_shown_ = true;
  write_error(on_terminal_ ? "\r\x1b[K" + text : text + "\n");
}

void ProgressLine::show(double share, const std::string& text) {
  show(bar(share, kProgressBarWidth) + " " + std::to_string(static_cast<int>(100 * share)) + "% " + text);
}

void ProgressLine::clear() {
  if (std::exchange(is_shown_, false) && on_terminal_) write_error("\r\x1b[K");
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the result");
  }
}

}  // namespace meshplan::cli
