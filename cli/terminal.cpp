#include "cli/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include <utility>
#include "base/environment.hpp"
#include "base/text.hpp"
#include "exec/machine/machine.hpp"
#include "planner/export/template.hpp"
#include "planner/job/job_file.hpp"

namespace meshplan::cli {
namespace {

std::string shell_word(const std::string& word) { return quote(word, Syntax::shell); }

}  // namespace

Value job_document(const JobArguments& arguments) {
  Value document = arguments.file.empty() ? Value() : read_document(arguments.file);
  if (document.find("model_type") != nullptr) {
    throw InputError(document.origin,
                     {.reason = "is a model's config, not a job", .hint = "Pass it with --model."});
  }
  for (const KeyFlag& flag : arguments.flags) {
    if (flag.value) override_key(document, flag.key, scalar(*flag.value, {flag.flag}));
  }
  if (arguments.spot) override_key(document, "cluster.spot", scalar("true", {"--spot"}));
  for (const std::string& setting : arguments.settings) apply_setting(document, setting);
  return document;
}

std::string quoted(const JobArguments& arguments, bool with_cluster) {
  std::string text = arguments.file.empty() ? "" : " " + shell_word(arguments.file);
  for (const KeyFlag& flag : arguments.flags) {
    const bool chooses =
        flag.key.starts_with("cluster.") && flag.key != "cluster.prices" && flag.key != "cluster.gpu";
    if (flag.value && (with_cluster || !chooses)) text += " " + flag.flag + " " + shell_word(*flag.value);
  }
  if (arguments.spot) text += " --spot";
  for (const std::string& setting : arguments.settings) text += " --set " + shell_word(setting);
  return text;
}

Colour output_colour() {
  const bool wanted =
      ::isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  return wanted ? Colour::on : Colour::off;
}

void warn(std::string_view text) { static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr)); }

void require_writable(const char* flag, const std::string& file) {
  if (file.empty()) return;
  const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
  if (::access(folder.c_str(), W_OK) != 0 || std::filesystem::is_directory(file)) {
    throw InputError({flag},
                     {"", "'" + file + "'", "cannot be written", "Name a file in a folder that exists."});
  }
}

ProgressLine::ProgressLine(std::chrono::milliseconds delay)
    : on_terminal_(::isatty(STDERR_FILENO) != 0), next_(std::chrono::steady_clock::now() + delay) {}

void ProgressLine::show(const std::string& text, bool always) {
  const auto now = std::chrono::steady_clock::now();
  if (!always && now < next_) return;
  next_ = now + std::chrono::milliseconds(on_terminal_ ? 100 : 1000);
  is_shown_ = true;
  warn(on_terminal_ ? "\r\x1b[K" + text : text + "\n");
}

void ProgressLine::show(double share, const std::string& text) {
  show(bar(share, 20) + " " + std::to_string(static_cast<int>(100 * share)) + "% " + text);
}

void ProgressLine::clear() {
  if (std::exchange(is_shown_, false) && on_terminal_) warn("\r\x1b[K");
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the result");
  }
}

}  // namespace meshplan::cli
