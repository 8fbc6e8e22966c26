#pragma once

#include <memory>
#include <stdexcept>
#include <string>

namespace meshplan {

// Where a piece of input came from: a file and line, or a flag (line 0).
struct Origin {
  std::string file;
  int line = 0;
};

// What is wrong with one setting, and how to put it right.
struct Problem {
  std::string key;
  std::string value;
  std::string reason;
  std::string hint;
};

// "job.yaml:4: layout.tp: 3 does not divide the 8 GPUs. Use 2 or 4."
std::string describe(const Origin& origin, const Problem& problem);

// Bad input, as opposed to a failure of ours or of the machine. Front ends exit with status 2 on it.
class InputError : public std::runtime_error {
 public:
  // One that describe() has worded already.
  explicit InputError(const std::string& message) : std::runtime_error(message) {}

  InputError(const Origin& origin, const Problem& problem)
      : std::runtime_error(describe(origin, problem)), problem_(std::make_shared<Problem>(problem)) {}

  // For marking a field. Null if it came worded.
  [[nodiscard]] const Problem* problem() const { return problem_.get(); }

 private:
  std::shared_ptr<const Problem> problem_;
};

}  // namespace meshplan
