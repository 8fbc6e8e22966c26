#include "planner/targets/template_context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"

namespace meshplan {
namespace {

Count operand(const TemplateContext& context, const std::string& word) {
  return parse_number(word) ? std::stoll(word) : std::get<Count>(context.at(word));
}

Count evaluate(const TemplateContext& context, const Formula& formula) {
  const std::vector<std::string> words = split(formula.text, ' ');
  if (words.size() == 3) {
    const Count left = operand(context, words[0]);
    const Count right = operand(context, words[2]);
    if (words[1] == "+") return left + right;
    if (words[1] == "-") return left - right;
    if (words[1] == "*") return left * right;
    if (words[1] == "/" && right > 0) return ceil_div(left, right);
    if (words[1] == "%" && right > 0) return left % right;
  }
  throw std::logic_error(fmt::format("a target's formula '{}' has no value", formula.text));
}

bool is_one_of(const TemplateContext& context, std::string_view name, const std::vector<std::string>& words) {
  const TemplateValue value = context.at(name);
  const auto* known = std::get_if<Word>(&value);
  for (const std::string& word : words) {
    if (known != nullptr && !known->choices.empty() && std::ranges::count(known->choices, word) == 0)
      throw std::logic_error(fmt::format("a target asks whether {} is '{}', which it never is", name, word));
  }
  return std::ranges::count(words, context.text(name)) > 0;
}

bool term_holds(const TemplateContext& context, const std::string& term) {
  if (term.starts_with('!')) return !term_holds(context, term.substr(1));
  const std::size_t sign = term.find_first_of("=>");
  if (sign != std::string::npos) {
    const std::string name = term.substr(0, sign);
    const std::string rest = term.substr(sign + 1);
    return term[sign] == '>' ? operand(context, name) > operand(context, rest)
                             : is_one_of(context, name, split(rest, ','));
  }
  return std::visit(Overloaded{[](bool flag) { return flag; }, [](Count count) { return count != 0; },
                               [](const std::vector<Entry>& list) { return !list.empty(); },
                               [](const auto& single) { return !single.text.empty(); }},
                    context.at(term));
}

}  // namespace

void TemplateContext::add(decltype(values) more) {
  more.merge(values);
  values = std::move(more);
}

TemplateValue TemplateContext::at(std::string_view name) const {
  if (const auto found = values.find(name); found != values.end()) {
    if (const auto* condition = std::get_if<Condition>(&found->second)) return holds(condition->text);
    if (const auto* formula = std::get_if<Formula>(&found->second)) return evaluate(*this, *formula);
    return found->second;
  }
  const std::size_t dot = name.find('.');
  if (dot == std::string_view::npos)
    throw std::logic_error(fmt::format("a target asks for '{}', which has no value", name));
  return is_one_of(*this, name.substr(0, dot), {std::string(name.substr(dot + 1))});
}

// Every term is looked at, so that a misspelt one shows whatever the plan.
bool TemplateContext::holds(std::string_view condition) const {
  const auto fails = [&](const std::string& term) { return !term.empty() && !term_holds(*this, term); };
  const auto all_hold = [&](const std::string& terms) {
    return std::ranges::count_if(split(terms, ' '), fails) == 0;
  };
  return condition.empty() || std::ranges::count_if(split(condition, '|'), all_hold) > 0;
}

std::string TemplateContext::text(std::string_view name) const {
  const TemplateValue value = at(name);
  if (const auto* count = std::get_if<Count>(&value)) return std::to_string(*count);
  if (const auto* word = std::get_if<Word>(&value)) return word->text;
  return std::get<Text>(value).text;
}

}  // namespace meshplan
