#include "base/error.hpp"

#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"

namespace meshplan {

Message describe(const Origin& origin, const Problem& problem) {
  const bool has_value = problem.value != Argument(Message()) && problem.value != Argument("");
  Message message = msg::sentence(has_value ? msg::space(problem.value, problem.reason) : problem.reason);
  if (!problem.hint.empty()) message = msg::space(message, problem.hint);
  if (!problem.key.empty()) message = msg::colon(problem.key, message);
  if (origin.file.empty()) return message;
  return msg::colon(origin.file + (origin.line > 0 ? ":" + std::to_string(origin.line) : ""), message);
}

Error::Error(Message message)
    : std::runtime_error(printable(wording(message))), message_(std::move(message)) {}

Message message_of(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return ours != nullptr ? ours->message() : msg::verbatim(error.what());
}

}  // namespace meshplan
