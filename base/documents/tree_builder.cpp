#include "base/documents/tree_builder.hpp"

#include <utility>

#include "base/messages/documents.hpp"

namespace meshplan {
namespace {

constexpr std::size_t kDeepestNesting = 32;
constexpr std::size_t kLongestKey = 256;
// A document may take this many bytes once it is read and its YAML aliases are expanded.
constexpr std::size_t kLargestTree = std::size_t{32} << 20;

}  // namespace

void TreeBuilder::refuse(int line, const Message& reason, const Message& hint) const {
  throw InputError({file_, line}, {.reason = reason, .hint = hint});
}

void TreeBuilder::charge(const Value& value) {
  bytes_ += sizeof(Value) + value.text.size() + file_.size();
  if (bytes_ > kLargestTree) refuse(value.origin.line, msg::doc_too_many_values, msg::file_check_it_is_right);
  for (const Value& item : value.items) charge(item);
}

const Value& TreeBuilder::add(Value value, int line) {
  value.origin = {file_, line};
  charge(value);
  return attach(std::move(value));
}

const Value& TreeBuilder::attach(Value value) {
  if (levels_.empty()) return root_ = std::move(value);
  Level& level = levels_.back();
  value.key.clear();
  if (level.value.is_map()) {
    if (level.key.kind == Value::Kind::null) {
      if (value.kind != Value::Kind::scalar || value.text.size() > kLongestKey)
        refuse(value.origin.line, msg::doc_bad_key, msg::doc_write_key_and_value);
      return level.key = std::move(value);
    }
    Value key = std::exchange(level.key, {});
    value.key = std::move(key.text);
    value.origin = std::move(key.origin);
  }
  return level.value.items.emplace_back(std::move(value));
}

void TreeBuilder::open(Value::Kind kind, int line) {
  if (levels_.size() == kDeepestNesting)
    refuse(line, msg::doc_deeper_than(kDeepestNesting), msg::doc_check_brackets);
  levels_.push_back({.value = {.kind = kind, .origin = {file_, line}}});
  charge(levels_.back().value);
}

const Value& TreeBuilder::close() {
  Value value = std::move(levels_.back().value);
  levels_.pop_back();
  refuse_repeated_keys(value);
  return attach(std::move(value));
}

Value TreeBuilder::finish() {
  root_.origin.file = file_;
  assign_paths(root_, "");
  return std::move(root_);
}

}  // namespace meshplan
