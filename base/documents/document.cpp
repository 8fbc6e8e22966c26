#include "base/documents/document.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/files.hpp"
#include "base/messages/common.hpp"
#include "base/messages/documents.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

constexpr std::size_t kLongestQuotedValue = 200;

Message shown(const Value& value) {
  switch (value.kind) {
    case Value::Kind::null: return msg::doc_empty_value;
    case Value::Kind::list: return msg::doc_a_list;
    case Value::Kind::map: return value.path.empty() ? msg::doc_this_file : msg::doc_this_section;
    case Value::Kind::scalar: break;
  }
  const bool cut = value.text.size() > kLongestQuotedValue;
  return msg::quoted(value.text.substr(0, kLongestQuotedValue) + (cut ? "..." : ""));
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
    throw InputError(
        item.origin,
        {.key = item.key, .reason = msg::doc_repeated_key(first->second), .hint = msg::doc_keep_one_of_two});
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
  Value* target = this;
  for (const std::string& name : split(dotted, '.')) {
    if (target->kind == Kind::null) target->kind = Kind::map;
    if (!target->is_map())
      throw InputError(value.origin,
                       {target->path, shown(*target), msg::doc_has_no_keys, msg::doc_set_whole});
    auto found = std::ranges::find(target->items, name, &Value::key);
    if (found == target->items.end()) {
      found = target->items.insert(found, {.key = name, .origin = value.origin});
      assign_paths(*found, target->path);
    }
    target = &*found;
  }
  value.key = target->key;
  value.path = target->path;
  for (Value& item : value.items) assign_paths(item, value.path);
  *target = std::move(value);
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
