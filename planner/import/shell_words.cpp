#include "planner/import/shell_words.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "base/text.hpp"

namespace meshplan::configs {
namespace {

constexpr char kUnknownStarts = '\x01';
constexpr char kUnknownEnds = '\x02';

// Variables that double each other would soon fill any memory. The limit is far above any real script.
constexpr std::size_t kMostExpandedBytes = std::size_t{1} << 21;

// A larger result would not fit in a 64-bit integer.
constexpr double kLargestResult = 1e18;

// Trimming tries every length of a value, which in real scripts is a name or a path.
constexpr std::size_t kLongestTrimmed = 512;

std::size_t name_length(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_name_character) - text.begin());
}

std::string with_spaces(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (&word == &words.front() ? "" : " ") + word;
  return text;
}

// This is `${name#pattern}` or `${name%pattern}`, whose doubled sign takes the longest match.
std::string trimmed(const std::string& value, const std::string& pattern, bool at_front, bool longest) {
  for (std::size_t step = 0; step <= value.size(); ++step) {
    const std::size_t length = longest ? value.size() - step : step;
    const std::size_t rest = value.size() - length;
    if (matches_pattern(value.substr(at_front ? 0 : rest, length), pattern))
      return value.substr(at_front ? length : 0, rest);
  }
  return value;
}

struct Operator {
  std::string_view sign;
  int precedence;
  double (*apply)(double, double);
};

template <class Compare>
double truth_of(double a, double b) {
  return Compare()(a, b) ? 1 : 0;
}

// A sign stands before any that is its own beginning.
constexpr auto kOperators = std::to_array<Operator>({
    {"||", 1, truth_of<std::logical_or<>>},
    {"&&", 2, truth_of<std::logical_and<>>},
    {"==", 3, truth_of<std::equal_to<>>},
    {"!=", 3, truth_of<std::not_equal_to<>>},
    {"<=", 4, truth_of<std::less_equal<>>},
    {">=", 4, truth_of<std::greater_equal<>>},
    {"<", 4, truth_of<std::less<>>},
    {">", 4, truth_of<std::greater<>>},
    {"+", 5, [](double a, double b) { return a + b; }},
    {"-", 5, [](double a, double b) { return a - b; }},
    {"**", 7, [](double a, double b) { return std::pow(a, b); }},
    {"*", 6, [](double a, double b) { return a * b; }},
    {"/", 6, [](double a, double b) { return std::trunc(a / b); }},
    {"%", 6, [](double a, double b) { return std::fmod(a, b); }},
});

// Whatever it cannot work out is NaN.
struct Calculation {
  const Expander& shell;
  std::string_view rest;
  std::string unknown;  // This is the first variable without a value.
  int depth = 0;

  double operand() {
    if (rest.empty() || depth > kDeepestScript) return NAN;
    if (rest.front() == '(') {
      rest.remove_prefix(1);
      const double inside = expression(0);
      rest.remove_prefix(rest.starts_with(')') ? 1 : 0);
      return inside;
    }
    const double sign = rest.front() == '-' ? -1 : 1;
    rest.remove_prefix(sign < 0 ? 1 : 0);
    const std::string name(rest.substr(0, name_length(rest)));
    rest.remove_prefix(name.size());
    if (const std::optional<double> number = parse_number(name)) return sign * *number;
    const std::string value = shell.value_of(name);
    if (unknown.empty()) unknown = unknown_in(value).value_or("");
    return sign * parse_number(value).value_or(NAN);
  }

  double expression(int above) {
    ++depth;
    double value = operand();
    while (!std::isnan(value)) {
      const auto* next =
          std::ranges::find_if(kOperators, [&](const Operator& each) { return rest.starts_with(each.sign); });
      if (next == kOperators.end() || next->precedence <= above) break;
      rest.remove_prefix(next->sign.size());
      const double right = expression(next->precedence);
      value = std::isnan(right) ? right : next->apply(value, right);
    }
    --depth;
    return value;
  }
};

}  // namespace

struct Expander::Fields {
  std::vector<std::string> words;
  bool is_open = false;

  void add(std::string_view text) {
    if (!std::exchange(is_open, true)) words.emplace_back();
    words.back() += text;
  }

  void add_values(const std::vector<std::string>& values, Quoting quoting) {
    for (const std::string& value : values) {
      if (&value != &values.front()) is_open = false;
      if (quoting != Quoting::none) {
        add(value);
        continue;
      }
      for (const char& c : value) {
        is_open = is_open && std::isspace(static_cast<unsigned char>(c)) == 0;
        if (std::isspace(static_cast<unsigned char>(c)) == 0) add({&c, 1});
      }
    }
  }
};

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool matches_pattern(const std::string& text, const std::string& pattern) {
  return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::string unknown_value(std::string_view variable) {
  return kUnknownStarts + std::string(variable) + kUnknownEnds;
}

std::optional<std::string> unknown_in(std::string_view text) {
  const std::size_t start = text.find(kUnknownStarts);
  if (start == std::string_view::npos) return std::nullopt;
  return std::string(text.substr(start + 1, name_length(text.substr(start + 1))));
}

std::string as_written(std::string_view text) {
  std::string written(text);
  std::ranges::replace(written, kUnknownStarts, '$');
  std::erase(written, kUnknownEnds);
  return written;
}

void Expander::spend(std::size_t bytes) {
  spent_ += bytes + 1;
  if (spent_ > kMostExpandedBytes) refuse_script_size(origin);
}

std::vector<std::string> Expander::words_of(const std::string& name) const {
  if (const auto found = variables.find(name); found != variables.end()) return found->second;
  if (name == "@" || name == "*" || name == "#") {
    std::vector<std::string> arguments;
    for (int index = 1; variables.contains(std::to_string(index)); ++index)
      arguments.push_back(value_of(std::to_string(index)));
    return name == "#" ? std::vector{std::to_string(arguments.size())} : arguments;
  }
  return known_empty.contains(name) ? std::vector<std::string>() : std::vector{unknown_value(name)};
}

std::string Expander::value_of(const std::string& name) const { return with_spaces(words_of(name)); }

std::string Expander::modified(const std::string& name, const std::string& value,
                               std::string_view operation) {
  const bool tests_empty = operation.starts_with(':');
  const std::string_view rest = operation.substr(tests_empty ? 1 : 0);
  const char sign = rest.empty() ? ':' : rest.front();
  // The environment is taken to set nothing for which the script has a default.
  const bool is_unset = tests_empty ? value.empty() || (!variables.contains(name) && unknown_in(value))
                                    : !variables.contains(name);
  if (sign == '?' || ((sign == '-' || sign == '=') && !is_unset)) return value;
  if (sign == '-') return text(rest.substr(1));
  if (sign == '=') return (variables[name] = {text(rest.substr(1))}).front();
  if (sign == '+') return is_unset ? "" : text(rest.substr(1));
  if (unknown_in(value)) return value;
  if (operation == ",,") return lower_case(value);
  if (tests_empty || (sign != '#' && sign != '%') || value.size() > kLongestTrimmed) return unknown_value("");
  const bool longest = rest.size() > 1 && rest[1] == sign;
  spend(value.size() * rest.size());
  return trimmed(value, text(rest.substr(longest ? 2 : 1)), sign == '#', longest);
}

std::vector<std::string> Expander::braced(std::string_view inside) {
  const bool counts = inside.size() > 1 && inside.starts_with('#');
  inside.remove_prefix(counts ? 1 : 0);
  const std::string name(inside.substr(0, std::max<std::size_t>(1, name_length(inside))));
  std::string_view rest = inside.substr(name.size());
  std::vector<std::string> words = words_of(name);
  const bool is_whole = rest.starts_with("[@]") || rest.starts_with("[*]");
  if (is_whole) {
    rest.remove_prefix(3);
  } else if (rest.starts_with('[')) {
    const std::size_t close = std::min(rest.find(']'), rest.size() - 1);
    const double index = parse_number(arithmetic(rest.substr(1, close - 1))).value_or(-1);
    if (index < 0 || index >= real(std::ssize(words))) return {unknown_value("")};
    words = {words[static_cast<std::size_t>(index)]};
    rest.remove_prefix(close + 1);
  }
  const std::string value = with_spaces(words);
  if (counts) return {unknown_in(value) ? value : std::to_string(is_whole ? words.size() : value.size())};
  return rest.empty() ? words : std::vector{modified(name, value, rest)};
}

std::size_t Expander::substitute(std::string_view text, Quoting quoting, Fields& into) {
  std::size_t length = shell_unit(text);
  std::vector<std::string> values{unknown_value("")};
  if (text.starts_with("$((")) {
    values = {arithmetic(text.substr(2, length - 3))};
  } else if (text.starts_with("$(expr ")) {
    values = {arithmetic(text.substr(text.find(' '), length - 1 - text.find(' ')))};
  } else if (text.starts_with("${")) {
    values = braced(text.substr(2, std::max<std::size_t>(length, 3) - 3));
  } else if (length == 1 && text.starts_with('$')) {
    const bool is_special = text.find_first_of("@*#?!$0123456789", 1) == 1;
    length += is_special ? 1 : name_length(text.substr(1));
    values = length == 1 ? std::vector<std::string>{"$"} : words_of(std::string(text.substr(1, length - 1)));
  }
  for (const std::string& value : values) spend(value.size());
  into.add_values(values, quoting);
  return length;
}

void Expander::expand(std::string_view word, Quoting quoting, Fields& into) {
  if (++depth_ > kDeepestScript) refuse_script_size(origin);
  spend(word.size());
  while (!word.empty()) {
    const char c = word.front();
    const bool is_quote = (c == '"' || c == '\'') && quoting != Quoting::quoted;
    std::size_t length = is_quote || c == '\\' ? shell_unit(word) : 1;
    const std::string_view inside = word.substr(1, std::max<std::size_t>(length, 2) - 2);
    if (c == '$' || c == '`') {
      length = substitute(word, quoting, into);
    } else if (c == '\\') {
      if (!word.starts_with("\\\n")) into.add(word.substr(1, 1));
    } else if (is_quote && c == '"' && !inside.empty()) {
      expand(inside, Quoting::quoted, into);
    } else {
      into.add(is_quote ? inside : word.substr(0, 1));
    }
    word.remove_prefix(length);
  }
  --depth_;
}

std::vector<std::string> Expander::fields(std::string_view word) {
  Fields into;
  expand(word, Quoting::none, into);
  // A quoted variable that is empty is still a word, but an empty list is none.
  if (into.words.empty() && word.starts_with('"') && word.find('@') == std::string_view::npos) return {""};
  return into.words;
}

std::string Expander::text(std::string_view word) {
  Fields into;
  expand(word, Quoting::joined, into);
  return with_spaces(into.words);
}

std::string Expander::document(std::string_view lines) {
  Fields into;
  expand(lines, Quoting::quoted, into);
  return with_spaces(into.words);
}

std::string Expander::arithmetic(std::string_view expression) {
  std::string figures = text(expression);
  if (const std::optional<std::string> variable = unknown_in(figures)) return unknown_value(*variable);
  std::erase_if(figures, [](unsigned char c) { return std::isspace(c) != 0; });
  Calculation calculation{*this, figures};
  const double result = calculation.expression(0);
  const bool is_number = calculation.rest.empty() && std::abs(result) < kLargestResult;
  return is_number ? std::to_string(std::llround(result)) : unknown_value(calculation.unknown);
}

}  // namespace meshplan::configs
