#include "base/documents/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

constexpr std::size_t kLongestQuotedValue = 200;

std::string shown(const Value& value) {
  switch (value.kind) {
    case Value::Kind::null: return "an empty value";
    case Value::Kind::list: return "a list";
    case Value::Kind::map: return value.path.empty() ? "this file" : "this section";
    case Value::Kind::scalar: break;
  }
  const bool cut = value.text.size() > kLongestQuotedValue;
  return "'" + value.text.substr(0, kLongestQuotedValue) + (cut ? "...'" : "'");
}

void make_keys_plain(Value& value) {
  for (Value& item : value.items) {
    item.key = lower_case(trim(as_typed(item.key)));
    make_keys_plain(item);
  }
  refuse_repeated_keys(value);
}

}  // namespace

void assign_paths(Value& value, const std::string& parent) {
  value.path = parent.empty() || value.key.empty() ? parent + value.key : parent + "." + value.key;
  for (Value& item : value.items) assign_paths(item, value.path);
}

void refuse_repeated_keys(const Value& value) {
  if (!value.is_map()) return;
  std::map<std::string_view, int> lines;
  for (const Value& item : value.items) {
    const auto [first, is_new] = lines.emplace(item.key, item.origin.line);
    if (is_new) continue;
    throw InputError(item.origin, {.key = item.key,
                                   .reason = fmt::format("is also given on line {}", first->second),
                                   .hint = "Keep one of the two."});
  }
}

const Value* Value::find(std::string_view name) const {
  if (!is_map()) return nullptr;
  const auto found = std::ranges::find(items, name, &Value::key);
  return found == items.end() || found->kind == Kind::null ? nullptr : &*found;
}

const Value& Value::nearest(std::string_view dotted) const {
  const Value* value = this;
  for (const std::string& name : split(dotted, '.')) {
    const Value* child = value->find(name);
    if (child == nullptr) break;
    value = child;
  }
  return *value;
}

void Value::set(std::string_view dotted, Value value) {
  Value* place = this;
  for (const std::string& name : split(dotted, '.')) {
    if (place->kind == Kind::null) place->kind = Kind::map;
    if (!place->is_map()) {
      throw InputError(value.origin,
                       {place->path, shown(*place), "has no keys to set", "Set it as a whole."});
    }
    auto found = std::ranges::find(place->items, name, &Value::key);
    if (found == place->items.end()) {
      found = place->items.insert(found, {.key = name, .origin = value.origin});
      assign_paths(*found, place->path);
    }
    place = &*found;
  }
  value.key = place->key;
  value.path = place->path;
  for (Value& item : value.items) assign_paths(item, value.path);
  *place = std::move(value);
}

void Value::refuse(const Message& reason, const Message& hint) const {
  throw InputError(origin, {path, shown(*this), reason, hint});
}

Value scalar(std::string text, Origin origin) {
  return {.kind = Value::Kind::scalar, .text = std::move(text), .origin = std::move(origin)};
}

Value with_plain_keys(Value document) {
  make_keys_plain(document);
  assign_paths(document, "");
  return document;
}

Value read_document(const std::filesystem::path& path) {
  const bool is_piped = path == "-";
  const std::string text = read_text(is_piped ? "/dev/stdin" : path);
  const std::string file = is_piped ? "(input)" : path.string();
  const bool is_json = is_piped ? text.starts_with("{\"") : fold(path.extension().string()) == ".json";
  return with_plain_keys(is_json ? parse_json(text, file) : parse_yaml(text, file));
}

}  // namespace meshplan
