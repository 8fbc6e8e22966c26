#include "base/error.hpp"

#include "base/text.hpp"

namespace meshplan {

std::string describe(const Origin& origin, const Problem& problem) {
  std::string text;
  if (!origin.file.empty()) {
    text += origin.file + (origin.line > 0 ? ":" + std::to_string(origin.line) : "") + ": ";
  }
  if (!problem.key.empty()) text += problem.key + ": ";
  if (!problem.value.empty()) text += problem.value + " ";
  text += problem.reason + ".";
  if (!problem.hint.empty()) text += " " + problem.hint;
  return printable(text);
}

}  // namespace meshplan
