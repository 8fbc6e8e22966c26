// What the shell makes of a word: quotes removed, and variables and arithmetic put in.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "planner/import/shell_syntax.hpp"

namespace meshplan::configs {

// Stands in a word for what only running the script would tell. The variable's name may be empty.
std::string unknown_value(std::string_view variable);

// The variable that the first unknown part of a text depends on. Nothing, if all of it is known.
std::optional<std::string> unknown_in(std::string_view text);

// The text with `$NAME` for each unknown part.
std::string as_written(std::string_view text);

using ShellVariables = std::map<std::string, std::vector<std::string>>;

class Expander {
 public:
  explicit Expander(Origin where) : origin(std::move(where)) {}

  std::vector<std::string> fields(std::string_view word);

  // Without splitting it at spaces, as in an assignment.
  std::string text(std::string_view word);

  // A here-document's quotes are plain characters.
  std::string document(std::string_view lines);

  // A whole number, or an unknown value.
  std::string arithmetic(std::string_view expression);

  // A variable's words, joined.
  [[nodiscard]] std::string value_of(const std::string& name) const;

  // Counts work against the limit for one script.
  void spend(std::size_t bytes);

  ShellVariables variables;
  std::set<std::string> known_empty;  // The script sets these itself, but not on the path that was taken.
  Origin origin;

 private:
  enum class Quoting : std::uint8_t { none, joined, quoted };
  struct Fields;

  void expand(std::string_view word, Quoting quoting, Fields& into);
  std::size_t substitute(std::string_view text, Quoting quoting, Fields& into);
  std::vector<std::string> braced(std::string_view inside);
  std::string modified(const std::string& name, const std::string& value, std::string_view operation);
  [[nodiscard]] std::vector<std::string> words_of(const std::string& name) const;

  std::size_t spent_ = 0;
  int depth_ = 0;
};

bool is_name_character(char c);
bool matches_pattern(const std::string& text, const std::string& pattern);

}  // namespace meshplan::configs
