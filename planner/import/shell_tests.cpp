#include "planner/import/shell_tests.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "base/text.hpp"
#include "planner/import/shell_words.hpp"

namespace meshplan::configs {
namespace {

using TestWords = std::span<const std::string>;

Truth comparison(const std::string& left, const std::string& sign, const std::string& right, bool patterns) {
  if (sign == "=" || sign == "==" || sign == "!=")
    return {(patterns ? matches_pattern(left, right) : left == right) != (sign == "!=")};
  const std::optional<double> a = parse_number(left);
  const std::optional<double> b = parse_number(right);
  if (!a || !b) return {};
  const std::map<std::string_view, bool> outcomes{{"-eq", *a == *b}, {"-ne", *a != *b}, {"-lt", *a < *b},
                                                  {"-le", *a <= *b}, {"-gt", *a > *b},  {"-ge", *a >= *b}};
  return outcomes.contains(sign) ? Truth{outcomes.at(sign)} : Truth();
}

// Files are not looked at, since the script runs elsewhere.
Truth single_test(TestWords words, bool patterns) {
  if (words.size() > 1 && words.front() == "!") {
    const auto signs = std::ranges::find_if(words, [](const std::string& word) { return word != "!"; });
    const Truth truth = single_test({signs, words.end()}, patterns);
    return (signs - words.begin()) % 2 == 1 ? negated(truth) : truth;
  }
  for (const std::string& word : words) {
    if (std::optional<std::string> variable = unknown_in(word)) return {.variable = std::move(*variable)};
  }
  if (words.size() == 3) return comparison(words[0], words[1], words[2], patterns);
  if (words.size() == 2 && (words[0] == "-z" || words[0] == "-n"))
    return {words[1].empty() == (words[0] == "-z")};
  return words.size() > 1 ? Truth() : Truth{!words.empty() && !words[0].empty()};
}

std::vector<TestWords> apart_by(TestWords words, std::string_view sign, std::string_view option) {
  std::vector<TestWords> parts;
  for (auto start = words.begin();; ++start) {
    const auto end = std::find_if(start, words.end(),
                                  [&](const std::string& word) { return word == sign || word == option; });
    parts.emplace_back(start, end);
    if (start = end; end == words.end()) return parts;
  }
}

}  // namespace

Truth negated(Truth truth) {
  if (truth.holds) truth.holds = !*truth.holds;
  return truth;
}

Truth combined(const Truth& a, const Truth& b, bool decisive) {
  if (a.holds == decisive || b.holds == decisive) return {decisive};
  return a.holds ? b : a;
}

Truth shell_test(TestWords words, bool has_patterns) {
  if (std::ranges::any_of(words, [](const std::string& word) { return word == "(" || word == ")"; }))
    return {};
  Truth any{false};
  for (const TestWords alternative : apart_by(words, "||", "-o")) {
    Truth all{true};
    for (const TestWords term : apart_by(alternative, "&&", "-a"))
      all = combined(all, single_test(term, has_patterns), false);
    any = combined(any, all, true);
  }
  return any;
}

}  // namespace meshplan::configs
