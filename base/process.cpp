#include "base/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/messages/run.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

// A shell exits with this status when it cannot find a command.
constexpr int kCannotStart = 127;

// nvidia-smi can hang on a GPU that has fallen off the bus.
constexpr int kOutputTimeoutMilliseconds = 30000;

[[noreturn]] void exec_in_child(std::vector<std::string> command, int pipe, int descriptor,
                                const std::string& log, std::vector<std::string> variables, pid_t parent) {
  // Ctrl-C goes to the driver alone, which then ends the ranks in order.
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(kCannotStart);
  const int kept = ::fcntl(pipe, F_DUPFD_CLOEXEC, descriptor + 1);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::dup2(::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDOUT_FILENO);
  ::dup2(STDOUT_FILENO, STDERR_FILENO);
  ::dup2(kept, descriptor);
  for (std::string& variable : variables) ::putenv(variable.data());
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  ::execvp(arguments[0], arguments.data());
  std::perror(arguments[0]);
  ::_exit(kCannotStart);
}

}  // namespace

Process::Process(const std::vector<std::string>& command, int descriptor, const std::string& log,
                 const std::vector<std::string>& variables) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw Error(msg::local_cannot_make_pipe(std::strerror(errno)));
  const pid_t parent = ::getpid();
  id_ = ::fork();
  if (id_ == 0) exec_in_child(command, ends[1], descriptor, log, variables, parent);
  const int error = errno;
  ::close(ends[1]);
  pipe_ = ends[0];
  if (id_ > 0) return;
  ::close(pipe_);
  throw Error(msg::local_cannot_start(command.front(), std::strerror(error)));
}

Process::~Process() {
  end();
  ::close(pipe_);
}

bool Process::read_into(std::string& text) const {
  std::array<char, 65536> piece{};
  const ssize_t count = ::read(pipe_, piece.data(), piece.size());
  if (count > 0) text.append(piece.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && errno == EINTR);
}

bool Process::is_running() const {
  siginfo_t ended{};
  return id_ > 0 && ::waitid(P_PID, static_cast<id_t>(id_), &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         ended.si_pid == 0;
}

int Process::end() {
  int status = 0;
  if (id_ <= 0) return status;
  // A process that has begun to exit keeps its own status.
  ::kill(id_, SIGKILL);
  while (::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = -1;
  return status;
}

Scratch::Scratch() : folder_((std::filesystem::temp_directory_path() / "meshplan-XXXXXX").string()) {
  if (::mkdtemp(folder_.data()) == nullptr)
    throw Error(msg::local_cannot_make_folder(folder_, std::strerror(errno)));
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  std::error_code absent;
  std::vector<std::string> folders = split(environment("PATH"), ':');
  folders.insert(folders.begin(), std::filesystem::read_symlink("/proc/self/exe", absent).parent_path());
  for (const std::filesystem::path folder : folders) {
    if (folder.is_absolute() && ::access((folder / name).c_str(), X_OK) == 0) return folder / name;
  }
  return std::nullopt;
}

std::optional<std::string> output_of(const std::vector<std::string>& command) {
  Process process(command, STDOUT_FILENO, "/dev/null");
  std::string text;
  pollfd readable{process.pipe(), POLLIN, 0};
  while (::poll(&readable, 1, kOutputTimeoutMilliseconds) != 0 && process.read_into(text)) {
  }
  // A program that closes its output before it exits is killed in between, with all that it had to say said.
  const int status = process.end();
  const bool failed = WIFEXITED(status) ? WEXITSTATUS(status) != 0 : readable.revents == 0;
  return failed ? std::nullopt : std::optional(text);
}

}  // namespace meshplan
