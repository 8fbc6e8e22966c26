#include "planner/import/draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/documents/profile_registry.hpp"
#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "planner/import/shell_words.hpp"

namespace meshplan::configs {
namespace {

bool is_harmless(const std::string& dotted) {
  static const Value kPatterns = import_table("harmless");
  std::string key = lower_case(dotted);
  std::ranges::replace(key, '-', '_');
  return std::ranges::any_of(split(key, '.'), [&](const std::string& part) {
    return std::ranges::any_of(kPatterns.items, [&](const Value& group) {
      return std::ranges::any_of(group.items,
                                 [&](const Value& each) { return matches_pattern(part, each.text); });
    });
  });
}

// Python's tools write these for a setting that is left to its default.
bool is_absent(const Value& value) {
  return value.kind == Value::Kind::null || value.text == "None" || value.text == "null";
}

}  // namespace

using Strength = Draft::Entry::Strength;

void Draft::state(const std::string& key, const std::string& text, const Value& source) {
  Entry& entry = entries[key];
  if (entry.strength == Strength::insisted || entry.strength == Strength::withheld) return;
  if (entry.strength == Strength::stated && entry.value.text != text) {
    const Origin& first = entry.value.origin;
    source.refuse(msg::configs_disagree(key, text, first.file, first.line, entry.value.text),
                  msg::import_one_run);
  }
  entry = {scalar(text, source.origin), Strength::stated};
}

void Draft::assume(const std::string& key, const std::string& text, const Message& reason) {
  entries.try_emplace(key, Entry{scalar(text, {}), Strength::assumed, reason});
}

void Draft::assume(const std::string& key, Count count, const Message& reason) {
  assume(key, std::to_string(count), reason);
}

void Draft::replace(const std::string& key, const std::string& text) {
  Entry& entry = entries[key];
  if (entry.strength == Strength::assumed || entry.strength == Strength::stated)
    entry = {scalar(text, entry.value.origin), Strength::stated};
}

void Draft::withhold(const std::string& key, const Message& reason) {
  Entry& entry = entries[key];
  if (entry.strength != Strength::insisted) entry = {{}, Strength::withheld, reason};
}

const Draft::Entry* Draft::withheld(Names keys) const {
  for (const std::string_view key : keys) {
    const auto found = entries.find(std::string(key));
    if (found != entries.end() && found->second.strength == Strength::withheld) return &found->second;
  }
  return nullptr;
}

Message why_unknown(const std::string& variable) {
  return variable.empty() ? msg::import_needs_running() : msg::import_needs_variable(variable);
}

void Draft::insist(const std::string& key, Value value) {
  Entry& entry = entries[key];
  if (entry.strength != Strength::insisted) entry = {std::move(value), Strength::insisted};
}

std::string Draft::text(const std::string& key) const {
  const auto found = entries.find(key);
  return found != entries.end() ? found->second.value.text : "";
}

Count Draft::count(const std::string& key, Count fallback) const {
  return text(key).empty() ? fallback : read_count(entries.at(key).value, kBatchRange);
}

const Value* Source::find(std::string_view name) const {
  const Value* value = &document_;
  for (const std::string& key : split(name, '.')) {
    const auto found =
        std::ranges::find(value->items, fold(key), [](const Value& item) { return fold(item.key); });
    if (found == value->items.end() || is_absent(*found)) return nullptr;
    value = &*found;
  }
  return value;
}

bool Source::has_any(Names names) const {
  return std::ranges::any_of(names, [&](std::string_view name) { return has(name); });
}

const Value* Source::take(Names names, const std::string& key) {
  const Value* first = nullptr;
  for (const std::string_view name : names) {
    const Value* value = find(name);
    if (value == nullptr) continue;
    const bool is_new = taken_.insert(value).second;
    if (const std::optional<std::string> variable = unknown_in(value->text)) {
      if (!key.empty()) draft.withhold(key, why_unknown(*variable));
      if (key.empty() && is_new && !is_harmless(std::string(name)))
        draft.missing.push_back(msg::colon(name, why_unknown(*variable)));
    } else if (first == nullptr && fold(trim(value->text)) != "auto") {
      first = value;
    }
  }
  return first;
}

std::optional<bool> Source::flag(Names names, const std::string& key) {
  const Value* value = take(names, key);
  return value != nullptr ? std::optional(read_flag(*value)) : std::nullopt;
}

std::optional<double> Source::number(Names names, const std::string& key) {
  const Value* value = take(names, key);
  return value != nullptr ? std::optional(read_number(*value, {-1, kPositive.most})) : std::nullopt;
}

std::string Source::choice(Names names, const std::string& key) {
  const Value* value = take(names, key);
  return value != nullptr ? fold(value->text) : "";
}

std::vector<std::string> Source::list(Names names, const std::string& key) {
  std::vector<std::string> words;
  const Value* value = take(names, key);
  if (value == nullptr) return words;
  for (const Value& item : read_list(*value)) {
    std::string text = item.text;
    std::ranges::replace(text, ',', ' ');
    if (text.starts_with('['))
      std::erase_if(text, [](char c) { return std::string_view("[]'\"").find(c) != std::string_view::npos; });
    std::ranges::move(split(text, ' '), std::back_inserter(words));
  }
  std::erase(words, "");
  return words;
}

bool Source::count(const std::string& key, Names names, Range range) {
  const Value* value = take(names, key);
  // These tools write -1, 0 or none for a setting that is off, or worked out from the others.
  if (value == nullptr || fold(value->text) == "none" || parse_number(value->text).value_or(1) <= 0)
    return false;
  draft.state(key, std::to_string(read_count(*value, range)), *value);
  return true;
}

bool Source::figure(const std::string& key, Names names, Range range) {
  const Value* value = take(names, key);
  if (value != nullptr) draft.state(key, fmt::format("{}", read_number(*value, range)), *value);
  return value != nullptr;
}

bool Source::truth(const std::string& key, Names names) {
  const Value* value = take(names, key);
  if (value != nullptr) draft.state(key, read_flag(*value) ? "true" : "false", *value);
  return value != nullptr;
}

bool Source::when(const std::string& key, const std::string& text, Names names) {
  const Value* value = take(names, key);
  if (value == nullptr || !read_flag(*value)) return false;
  draft.state(key, text, *value);
  return true;
}

bool Source::word(const std::string& key, Names names, Meanings meanings) {
  const Value* value = take(names, key);
  if (value == nullptr) return false;
  std::vector<std::string> words;
  std::vector<std::string_view> meaning_of;
  for (const auto& [spellings, meant] : meanings) {
    std::ranges::move(split(spellings, '|'), std::back_inserter(words));
    meaning_of.resize(words.size(), meant);
  }
  const std::vector<std::string_view> choices(words.begin(), words.end());
  const std::string_view meaning = meaning_of[read_choice(*value, choices)];
  if (!meaning.empty()) draft.state(key, std::string(meaning), *value);
  return !meaning.empty();
}

void Source::approximate(Names names, const Message& instead) {
  if (const Value* value = take(names)) {
    const Message setting =
        value->text.empty() ? msg::verbatim(value->key) : msg::colon(value->key, value->text);
    draft.not_understood.push_back(msg::colon(value->origin.file, msg::planned_instead(setting, instead)));
  }
}

void Source::collect_unread(const Value& value, const std::string& path,
                            std::vector<std::string>& keys) const {
  for (const Value& item : value.items) {
    if (taken_.contains(&item) || is_absent(item)) continue;
    if (item.is_map() && !is_harmless(item.key)) {
      collect_unread(item, path + item.key + ".", keys);
    } else if (fold(item.text) != "auto") {
      keys.push_back(path + item.key);
    }
  }
}

void Source::list_unread() {
  std::vector<std::string> keys;
  collect_unread(document_, "", keys);
  const auto others = std::ranges::stable_partition(keys, is_harmless);
  const std::span harmless(keys.begin(), others.begin());
  const std::string& file = document_.origin.file;
  if (!harmless.empty()) draft.ignored.push_back(msg::colon(file, joined(harmless, msg::comma)));
  if (!others.empty()) draft.not_understood.push_back(msg::colon(file, joined(others, msg::comma)));
}

void read_model_name(Source& source, const std::string& key, Names names) {
  const Value* name = source.take(names, key);
  if (name == nullptr || name->text == "YOUR_MODEL") return;
  std::error_code absent;
  for (const std::filesystem::path& path : {std::filesystem::path(read_string(*name)), read_path(*name)}) {
    if (!std::filesystem::exists(path / "config.json", absent)) continue;
    source.draft.state(key, std::filesystem::absolute(path).lexically_normal().string(), *name);
    return;
  }
  source.draft.state(key, read_string(*name), *name);
}

Value overlaid(Value base, const Value& top) {
  for (const Value& item : top.items) {
    const auto same =
        std::ranges::find(base.items, fold(item.key), [](const Value& own) { return fold(own.key); });
    if (same == base.items.end()) {
      base.items.push_back(item);
    } else {
      *same = same->is_map() && item.is_map() ? overlaid(*same, item) : item;
    }
  }
  return base;
}

}  // namespace meshplan::configs
