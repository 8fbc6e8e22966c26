#include "planner/import/draft.hpp"

#include <algorithm>
#include <filesystem>

#include "base/documents/profile_registry.hpp"
#include "base/messages/common.hpp"
#include "base/text.hpp"

namespace meshplan::configs {

using Strength = Draft::Entry::Strength;

void Draft::state(const std::string& key, const std::string& text, const Value& source) {
  Entry& entry = entries[key];
  if (entry.strength == Strength::insisted) return;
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
    if (found == value->items.end() || found->kind == Value::Kind::null) return nullptr;
    value = &*found;
  }
  return value;
}

const Value* Source::take(Names names) {
  for (const std::string_view name : names) {
    const Value* value = find(name);
    if (value == nullptr) continue;
    taken_.insert(value);
    if (fold(trim(value->text)) != "auto") return value;
  }
  return nullptr;
}

std::optional<bool> Source::flag(Names names) {
  const Value* value = take(names);
  return value != nullptr ? std::optional(read_flag(*value)) : std::nullopt;
}

bool Source::count(const std::string& key, Names names, Range range) {
  const Value* value = take(names);
  // These tools write -1, 0 or none for a setting that is off, or worked out from the others.
  if (value == nullptr || fold(value->text) == "none" || parse_number(value->text).value_or(1) <= 0)
    return false;
  draft.state(key, std::to_string(read_count(*value, range)), *value);
  return true;
}

bool Source::truth(const std::string& key, Names names) {
  const Value* value = take(names);
  if (value != nullptr) draft.state(key, read_flag(*value) ? "true" : "false", *value);
  return value != nullptr;
}

bool Source::when(const std::string& key, const std::string& text, Names names) {
  const Value* value = take(names);
  if (value == nullptr || !read_flag(*value)) return false;
  draft.state(key, text, *value);
  return true;
}

bool Source::word(const std::string& key, Names names, Meanings meanings) {
  const Value* value = take(names);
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

void Source::collect_unread(const Value& value, std::vector<std::string>& keys) const {
  for (const Value& item : value.items) {
    if (taken_.contains(&item) || item.kind == Value::Kind::null) continue;
    const bool is_partly_read = std::ranges::any_of(
        taken_, [&](const Value* each) { return each->path.starts_with(item.path + "."); });
    is_partly_read ? collect_unread(item, keys) : keys.push_back(item.path);
  }
}

void Source::list_unread() {
  std::vector<std::string> keys;
  collect_unread(document_, keys);
  if (!keys.empty()) draft.ignored.push_back(msg::colon(document_.origin.file, joined(keys, msg::comma)));
}

void read_model_name(Source& source, Names names) {
  const Value* name = source.take(names);
  if (name == nullptr || name->text == "YOUR_MODEL") return;
  std::error_code absent;
  for (const std::filesystem::path& path : {std::filesystem::path(read_string(*name)), read_path(*name)}) {
    if (!std::filesystem::exists(path / "config.json", absent)) continue;
    source.draft.state("model", std::filesystem::absolute(path).lexically_normal().string(), *name);
    return;
  }
  source.draft.state("model", read_string(*name), *name);
}

}  // namespace meshplan::configs
