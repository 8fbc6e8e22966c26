#include "planner/import/shell.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/messages/import.hpp"
#include "base/text.hpp"

namespace meshplan::configs {
namespace {

// Variables that double each other would soon fill any memory. Both limits are assumed to be far above any
// real script.
constexpr std::size_t kMostExpandedBytes = std::size_t{1} << 20;
constexpr std::size_t kMostWords = 100'000;

// A larger result would not fit in a 64-bit integer.
constexpr double kLargestResult = 1e18;

bool is_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

class Parser {
 public:
  Parser(std::string_view text, Origin origin) : rest_(text), origin_(std::move(origin)) {
    origin_.line = std::max(1, origin_.line);
  }

  Script parse() {
    while (!rest_.empty()) step();
    end_command();
    return std::move(script_);
  }

 private:
  char next() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    origin_.line += c == '\n' ? 1 : 0;
    return c;
  }

  // Takes the text up to the bracket that closes one already taken.
  std::string inside(char open, char close) {
    std::string text;
    for (int depth = 1; !rest_.empty();) {
      const char c = next();
      depth += c == close ? -1 : static_cast<int>(c == open);
      if (depth == 0) break;
      text += c;
    }
    return text;
  }

  void step() {
    const char c = next();
    if (c == '\\' && !rest_.empty()) {
      if (rest_.starts_with("\r\n")) next();
      if (const char escaped = next(); escaped != '\n') add(escaped);
    } else if (c == '$') {
      expand();
    } else if (c == '`') {
      inside('\0', '`');
      add(kUnknown);
    } else if (c == '"') {
      quoted_ = !quoted_;
      begin_word();
    } else if (quoted_) {
      add(c);
    } else {
      unquoted(c);
    }
  }

  void unquoted(char c) {
    if (c == '\'') {
      begin_word().text += inside('\0', '\'');
    } else if (c == '#' && !in_word_) {
      rest_.remove_prefix(std::min(rest_.size(), rest_.find('\n')));
    } else if (c == '=' && in_word_ && assigned_.empty() && is_assignment()) {
      begin_assignment();
    } else if (c == ')' && in_array_) {
      in_array_ = false;
      end_assignment();
    } else if (std::string_view(" \t\r\n;|&()").find(c) == std::string_view::npos) {
      add(c);
    } else {
      in_word_ = false;
      if (in_array_) return;
      if (!assigned_.empty()) end_assignment();
      if (c != ' ' && c != '\t' && c != '\r') end_command();
    }
  }

  [[nodiscard]] bool is_assignment() const {
    std::string_view name = words_.back().text;
    if (name.ends_with('+')) name.remove_suffix(1);
    const bool is_first = words_.size() == 1 ||
                          (words_.size() == 2 && (words_[0].text == "export" || words_[0].text == "local"));
    return is_first && !name.empty() && std::ranges::all_of(name, is_name);
  }

  void begin_assignment() {
    assigned_ = words_.back().text;
    words_.clear();
    in_word_ = false;
    in_array_ = rest_.starts_with('(');
    if (in_array_) next();
  }

  void end_assignment() {
    const bool appends = assigned_.ends_with('+');
    std::vector<Value>& variable = script_.variables[assigned_.substr(0, assigned_.find('+'))];
    if (!appends) variable.clear();
    variable.insert(variable.end(), words_.begin(), words_.end());
    words_.clear();
    assigned_.clear();
    in_word_ = false;
  }

  void end_command() {
    if (!assigned_.empty()) end_assignment();
    if (!words_.empty()) script_.commands.push_back(std::exchange(words_, {}));
    in_word_ = false;
  }

  Value& begin_word() {
    if (!in_word_ && ++word_count_ > kMostWords) refuse_size();
    if (!in_word_) words_.push_back(scalar("", origin_));
    in_word_ = true;
    return words_.back();
  }

  void add(char c) { begin_word().text += c; }

  [[noreturn]] void refuse_size() const {
    throw InputError(origin_, {.reason = msg::script_too_long, .hint = msg::check_script_file});
  }

  [[nodiscard]] std::optional<std::string> value_of(const std::string& name) const {
    const auto found = script_.variables.find(name);
    if (found == script_.variables.end()) return std::nullopt;
    std::string text;
    for (const Value& word : found->second) text += (text.empty() ? "" : " ") + word.text;
    return text;
  }

  // Works out sums of products of whole numbers and variables, as sizes are written.
  [[nodiscard]] std::optional<std::string> calculate(std::string text) const {
    std::erase_if(text, [](char c) { return c == '$' || c == '{' || c == '}' || c == ' '; });
    double sum = 0;
    for (const std::string& term : split(text, '+')) {
      double product = 1;
      for (const std::string& factor : split(term, '*')) {
        bool divides = false;
        for (const std::string& name : split(factor, '/')) {
          const std::optional<double> number = parse_number(value_of(name).value_or(name));
          if (!number || (divides && *number == 0)) return std::nullopt;
          product = std::exchange(divides, true) ? std::trunc(product / *number) : product * *number;
        }
      }
      sum += product;
    }
    return std::abs(sum) < kLargestResult ? std::optional(std::to_string(std::llround(sum))) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> braced(const std::string& text) const {
    const auto name = static_cast<std::size_t>(std::ranges::find_if_not(text, is_name) - text.begin());
    std::optional<std::string> value = value_of(text.substr(0, name));
    const std::string rest = text.substr(name);
    if (rest.empty() || rest == "[@]" || rest == "[*]") return value;
    if (!rest.starts_with(":-") && !rest.starts_with(":=")) return std::nullopt;
    std::string fallback = rest.substr(2);
    std::erase(fallback, '"');
    if (value || fallback.find('$') != std::string::npos) return value;
    return fallback;
  }

  void expand() {
    std::optional<std::string> value;
    if (rest_.starts_with('(')) {
      next();
      const std::string text = inside('(', ')');
      if (text.size() > 2 && text.starts_with('(')) value = calculate(text.substr(1, text.size() - 2));
    } else if (rest_.starts_with('{')) {
      next();
      value = braced(inside('{', '}'));
    } else {
      std::string name;
      while (!rest_.empty() && is_name(rest_.front())) name += next();
      value = value_of(name);
    }
    const std::string text = value.value_or(std::string(1, kUnknown));
    expanded_ += text.size();
    if (expanded_ > kMostExpandedBytes) refuse_size();
    begin_word().text += text;
  }

  std::string_view rest_;
  Origin origin_;
  Script script_;
  std::vector<Value> words_;
  std::string assigned_;
  bool in_word_ = false;
  bool in_array_ = false;
  bool quoted_ = false;
  std::size_t expanded_ = 0;
  std::size_t word_count_ = 0;
};

}  // namespace

Script parse_script(std::string_view text, const Origin& origin) { return Parser(text, origin).parse(); }

}  // namespace meshplan::configs
