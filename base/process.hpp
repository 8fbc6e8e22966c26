// Child processes that cannot outlive this one.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace meshplan {

class Process {
 public:
  // What it writes to `descriptor` can be read here. Its other output goes to the file `log`.
  Process(const std::vector<std::string>& command, int descriptor, const std::string& log,
          const std::vector<std::string>& variables = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] int pipe() const { return pipe_; }

  // Blocks until there is something. Returns false at the end.
  bool read_into(std::string& text) const;

  [[nodiscard]] bool is_running() const;

  // Kills it if it still runs, and returns its wait status.
  int end();

 private:
  pid_t id_ = -1;
  int pipe_ = -1;
};

// A temporary folder, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::filesystem::path path() const { return folder_; }
  [[nodiscard]] std::string file(const std::string& name) const { return folder_ + "/" + name; }

 private:
  std::string folder_;
};

// Looks beside this program, and then on the PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

// What a command prints, or nothing if it is missing or fails.
std::optional<std::string> output_of(const std::vector<std::string>& command);

}  // namespace meshplan
