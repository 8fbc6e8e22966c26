#pragma once

#include <stdexcept>
#include <string>

#include "base/message.hpp"

namespace meshplan {

// Where a piece of input came from: a file and line, or a flag (line 0).
struct Origin {
  std::string file;
  int line = 0;
};

// What is wrong with one setting, and how to put it right.
struct Problem {
  std::string key;
  Argument value = Message();  // It is shown as it is, such as 3 or msg::quoted("fsdp")
  Message reason;
  Message hint;
};

// "job.yaml:4: layout.tp: 3 does not divide the 8 GPUs. Use 2 or 4."
Message describe(const Origin& origin, const Problem& problem);

// A failure that a user is told of. what() has it in English, safe to print.
class Error : public std::runtime_error {
 public:
  explicit Error(Message message);

  [[nodiscard]] const Message& message() const { return message_; }

 private:
  Message message_;
};

// The message of one of ours, or else the exception's own text.
Message message_of(const std::exception& error);

// Bad input, as opposed to a failure of ours or of the machine. Front ends exit with status 2 on it.
class InputError : public Error {
 public:
  using Error::Error;

  InputError(const Origin& origin, const Problem& problem)
      : Error(describe(origin, problem)), problem_(std::make_shared<Problem>(problem)) {}

  // The app marks the field that this names. It is null where the error is not about one setting.
  [[nodiscard]] const Problem* problem() const { return problem_.get(); }

 private:
  std::shared_ptr<const Problem> problem_;
};

}  // namespace meshplan
