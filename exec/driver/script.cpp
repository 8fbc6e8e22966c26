#include "exec/driver/script.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

#include "base/messages/common.hpp"
#include "base/messages/run.hpp"

namespace meshplan {
namespace {

// A shell reports a death by signal as this plus the signal's number.
constexpr int kSignalStatus = 128;

std::atomic<pid_t> launcher_pid = 0;

extern "C" void pass_on(int signal) {
  if (launcher_pid > 0) ::kill(launcher_pid, signal);
}

}  // namespace

ScriptRun::ScriptRun(Value document, const ProfileFolders& folders, const RunOptions& options,
                     std::vector<std::string> targets, const std::vector<std::string>& command) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(command.front(), absent))
    throw InputError(
        {}, {"", msg::quoted(command.front()), msg::run_script_not_a_file, msg::run_name_python_script});
  Messages notes;
  const Job job = job_on_this_machine(std::move(document), folders, options.machine, notes);
  targets.emplace_back("torchrun");
  files_ = render_export(job, {.targets = targets,
                               .folder = scratch_.path(),
                               .script = command.front(),
                               .arguments = {command.begin() + 1, command.end()},
                               .even_if_too_large = options.force});
  files_.notes.insert(files_.notes.begin(), notes.begin(), notes.end());
}

int ScriptRun::start() const {
  write_export(files_, false);
  std::string shell = "bash";
  std::string script = scratch_.file("launch.sh");
  const std::array<char*, 3> arguments{shell.data(), script.data(), nullptr};
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) static_cast<void>(std::signal(signal, pass_on));
  static_cast<void>(std::signal(SIGPIPE, SIG_DFL));
  pid_t child = 0;
  if (const int error = ::posix_spawnp(&child, shell.c_str(), nullptr, nullptr, arguments.data(), environ);
      error != 0)
    throw Error(msg::local_cannot_start(shell, std::strerror(error)));
  launcher_pid = child;
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  launcher_pid = 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalStatus + WTERMSIG(status);
}

}  // namespace meshplan
