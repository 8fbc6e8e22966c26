#include "base/documents/fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/messages/common.hpp"
#include "base/messages/documents.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

// The relative error of a few roundings of a double. 8.2M is whole, though its product in binary is not.
constexpr double kRoundingError = 1e-15;

constexpr std::size_t kLongestValueOfUnknownKey = 60;

}  // namespace

std::string read_string(const Value& value) {
  if (value.kind != Value::Kind::scalar) value.refuse(msg::field_not_single, msg::field_give_one);
  return std::string(trim(value.text));
}

bool read_flag(const Value& value) {
  const std::string text = fold(read_string(value));
  if (text == "true" || text == "yes" || text == "on") return true;
  if (text == "false" || text == "no" || text == "off") return false;
  value.refuse(msg::field_not_boolean, msg::field_use_boolean);
}

double read_number(const Value& value, Range range) {
  const std::optional<double> number = parse_number(read_string(value), range.thousand);
  if (!number) value.refuse(msg::field_not_number, msg::field_write_number);
  if (*number < range.least) {
    const bool any_positive = range.least == kPositive.least;
    value.refuse(msg::field_too_small,
                 any_positive ? msg::field_use_positive() : msg::field_use_at_least(range.least));
  }
  if (*number > range.most) value.refuse(msg::field_too_large, msg::field_use_at_most(range.most));
  return *number;
}

Count read_count(const Value& value, Range range) {
  const double number = read_number(value, range);
  if (std::abs(number - std::round(number)) > kRoundingError * std::abs(number))
    value.refuse(msg::field_not_whole, msg::use(msg::list_or(std::floor(number), std::ceil(number))));
  return std::llround(number);
}

Seconds read_duration(const Value& value) {
  const std::optional<Seconds> time = parse_duration(read_string(value));
  if (!time || *time <= Seconds()) value.refuse(msg::field_not_duration, msg::field_write_duration);
  return *time;
}

std::size_t read_choice(const Value& value, std::span<const std::string_view> choices) {
  const std::string text = read_string(value);
  const auto found = std::ranges::find(choices, fold(text), fold);
  if (found == choices.end())
    value.refuse(msg::field_unknown_choice,
                 suggest(text, std::vector<std::string>(choices.begin(), choices.end())));
  return static_cast<std::size_t>(found - choices.begin());
}

std::span<const Value> read_list(const Value& value) {
  if (value.is_map()) value.refuse(msg::field_not_list, msg::field_write_list);
  return value.is_list() ? std::span<const Value>(value.items) : std::span<const Value>(&value, 1);
}

Fields::Fields(const Value& map) : map_(map) {
  if (!map.is_map() && map.kind != Value::Kind::null) map.refuse(msg::field_not_map, msg::field_write_pairs);
}

Fields::Fields(const Value& map, const std::vector<std::string_view>& keys) : Fields(map) {
  for (const Value& item : map.items) {
    if (std::ranges::find(keys, item.key) != keys.end()) continue;
    const Message hint = suggest(item.key, std::vector<std::string>(keys.begin(), keys.end()));
    const Message reason = item.kind == Value::Kind::scalar
                               ? msg::field_unknown_key_set_to(item.text.substr(0, kLongestValueOfUnknownKey))
                               : msg::field_unknown_key();
    throw InputError(item.origin, {.key = item.path, .reason = reason, .hint = hint});
  }
}

const Value& Fields::at(std::string_view key) const {
  if (const Value* value = find(key)) return *value;
  const std::string path = map_.path.empty() ? std::string(key) : fmt::format("{}.{}", map_.path, key);
  throw InputError(map_.origin, {.key = path, .reason = msg::field_missing, .hint = msg::field_add_it});
}

Fields Fields::section(std::string_view key, const std::vector<std::string_view>& keys) const {
  static const Value kEmpty;
  return {has(key) ? at(key) : kEmpty, keys};
}

void Fields::exclusive(std::string_view one, std::string_view other) const {
  if (has(one) && has(other)) at(other).refuse(msg::field_excluded_by(one), msg::doc_keep_one_of_two);
}

std::optional<std::string> Fields::maybe_string(std::string_view key) const {
  return has(key) ? std::optional(string(key)) : std::nullopt;
}

std::optional<bool> Fields::maybe_flag(std::string_view key) const {
  return has(key) ? std::optional(flag(key)) : std::nullopt;
}

std::optional<double> Fields::maybe_number(std::string_view key, Range range) const {
  return has(key) ? std::optional(number(key, range)) : std::nullopt;
}

std::optional<Count> Fields::maybe_count(std::string_view key, Range range) const {
  return has(key) ? std::optional(count(key, range)) : std::nullopt;
}

std::vector<std::string> Fields::strings(std::string_view key) const {
  std::vector<std::string> texts;
  if (!has(key)) return texts;
  for (const Value& item : read_list(at(key))) texts.push_back(read_string(item));
  return texts;
}

}  // namespace meshplan
