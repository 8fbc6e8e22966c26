#include "base/documents/fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace meshplan {

std::string read_string(const Value& value) {
  if (value.kind != Value::Kind::scalar) value.refuse("is not a single value", "Give one name or number.");
  return std::string(trim(value.text));
}

bool read_flag(const Value& value) {
  const std::string text = fold(read_string(value));
  if (text == "true" || text == "yes" || text == "on") return true;
  if (text == "false" || text == "no" || text == "off") return false;
  value.refuse("is not a boolean", "Use true or false.");
}

double read_number(const Value& value, Range range) {
  const std::optional<double> number = parse_number(read_string(value), range.thousand);
  if (!number) value.refuse("is not a number", "Write it like 128, 1.5e9, 500M or 2B.");
  if (*number < range.least) {
    const bool any_positive = range.least == kPositive.least;
    value.refuse("is too small",
                 any_positive ? "Use more than 0." : fmt::format("Use {} or more.", range.least));
  }
  if (*number > range.most) value.refuse("is too large", fmt::format("Use {} or less.", range.most));
  return *number;
}

Count read_count(const Value& value, Range range) {
  const double number = read_number(value, range);
  // 8.2M is whole, though its product in binary is not.
  if (std::abs(number - std::round(number)) > 1e-15 * std::abs(number)) {
    value.refuse("is not a whole number",
                 fmt::format("Use {} or {}.", std::floor(number), std::ceil(number)));
  }
  return std::llround(number);
}

Seconds read_duration(const Value& value) {
  const std::optional<Seconds> time = parse_duration(read_string(value));
  if (!time || *time <= Seconds()) value.refuse("is not a length of time", "Write it like 90m, 24h or 3d.");
  return *time;
}

std::size_t read_choice(const Value& value, std::span<const std::string_view> choices) {
  const std::string text = read_string(value);
  const auto found = std::ranges::find(choices, fold(text), fold);
  if (found == choices.end()) {
    value.refuse("is not known", suggest(text, std::vector<std::string>(choices.begin(), choices.end())));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

std::span<const Value> read_list(const Value& value) {
  if (value.is_map()) value.refuse("is not a list", "Write it like [a, b].");
  return value.is_list() ? std::span<const Value>(value.items) : std::span<const Value>(&value, 1);
}

Fields::Fields(const Value& map) : map_(map) {
  if (!map.is_map() && map.kind != Value::Kind::null) {
    map.refuse("stands where keys are expected", "Write `key: value` pairs.");
  }
}

Fields::Fields(const Value& map, const std::vector<std::string_view>& keys) : Fields(map) {
  for (const Value& item : map.items) {
    if (std::ranges::find(keys, item.key) != keys.end()) continue;
    const Message hint = suggest(item.key, std::vector<std::string>(keys.begin(), keys.end()));
    const std::string value =
        item.kind == Value::Kind::scalar ? " (set to '" + item.text.substr(0, 60) + "')" : "";
    throw InputError(item.origin, {.key = item.path, .reason = "is not a known key" + value, .hint = hint});
  }
}

const Value& Fields::at(std::string_view key) const {
  if (const Value* value = find(key)) return *value;
  const std::string path = map_.path.empty() ? std::string(key) : fmt::format("{}.{}", map_.path, key);
  throw InputError(map_.origin, {.key = path, .reason = "is missing", .hint = "Add it."});
}

Fields Fields::section(std::string_view key, const std::vector<std::string_view>& keys) const {
  static const Value kEmpty;
  return {has(key) ? at(key) : kEmpty, keys};
}

void Fields::exclusive(std::string_view one, std::string_view other) const {
  if (has(one) && has(other)) {
    at(other).refuse(fmt::format("is given together with {}", one), "Keep one of the two.");
  }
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
