// The named values that a target's templates and rules read, and the conditions and formulas over them.
#pragma once

#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/units.hpp"

namespace meshplan {

// A word of ours, which is safe in any file as it is.
struct Word {
  std::string text;
  std::span<const std::string_view> choices;  // Where they are known, a misspelt one is caught.
};

// The user's text, which is quoted for each kind of file.
struct Text {
  std::string text;
};

// A variable of the environment, or one line of a command.
struct Entry {
  std::string name;
  std::vector<std::string> words;
};

// Terms apart by spaces must all hold, and `|` separates alternatives. A term is `name`, `name=this,that` or
// `name>operand`, and a leading `!` negates it.
struct Condition {
  std::string text;
};

// Two operands, each a name or a whole number, around one of `+ - * / %`. Division rounds up.
struct Formula {
  std::string text;
};

using TemplateValue = std::variant<bool, Count, Word, Text, std::vector<Entry>, Condition, Formula>;

// An unknown name or word is a mistake in a target's file, and throws std::logic_error.
struct TemplateContext {
  std::map<std::string, TemplateValue, std::less<>> values;

  // Puts the values in, over any of the same names.
  void add(decltype(values) more);

  // A condition or a formula is worked out. `strategy.fsdp` tells whether a word is that choice.
  [[nodiscard]] TemplateValue at(std::string_view name) const;

  // An empty condition holds.
  [[nodiscard]] bool holds(std::string_view condition) const;

  // A number, a word or a text, unquoted.
  [[nodiscard]] std::string text(std::string_view name) const;
};

}  // namespace meshplan
