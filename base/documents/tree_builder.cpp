#include "base/documents/tree_builder.hpp"

#include <fmt/core.h>

#include <utility>

namespace meshplan {
namespace {

constexpr std::size_t kDeepestNesting = 32;
constexpr std::size_t kLongestKey = 256;
// Bytes that a document may take once read, YAML aliases expanded.
constexpr std::size_t kLargestTree = std::size_t{32} << 20;

}  // namespace

void TreeBuilder::refuse(int line, const Message& reason, const Message& hint) const {
  throw InputError({file_, line}, {.reason = reason, .hint = hint});
}

void TreeBuilder::count(const Value& value) {
  weight_ += sizeof(Value) + value.text.size() + file_.size();
  if (weight_ > kLargestTree) {
    refuse(value.origin.line, "holds too many values", "Check that it is the right file.");
  }
  for (const Value& item : value.items) count(item);
}

const Value& TreeBuilder::add(Value value, int line) {
  value.origin = {file_, line};
  count(value);
  return place(std::move(value));
}

const Value& TreeBuilder::place(Value value) {
  if (levels_.empty()) return root_ = std::move(value);
  Level& level = levels_.back();
  value.key.clear();
  if (level.value.is_map()) {
    if (level.key.kind == Value::Kind::null) {
      if (value.kind != Value::Kind::scalar || value.text.size() > kLongestKey) {
        refuse(value.origin.line, "has a key that is not a short name", "Write `key: value`.");
      }
      return level.key = std::move(value);
    }
    Value key = std::exchange(level.key, {});
    value.key = std::move(key.text);
    value.origin = std::move(key.origin);
  }
  return level.value.items.emplace_back(std::move(value));
}

void TreeBuilder::open(Value::Kind kind, int line) {
  if (levels_.size() == kDeepestNesting) {
    refuse(line, fmt::format("nests deeper than {} levels", kDeepestNesting), "Check the brackets.");
  }
  levels_.push_back({.value = {.kind = kind, .origin = {file_, line}}});
  count(levels_.back().value);
}

const Value& TreeBuilder::close() {
  Value value = std::move(levels_.back().value);
  levels_.pop_back();
  refuse_repeated_keys(value);
  return place(std::move(value));
}

Value TreeBuilder::finish() {
  root_.origin.file = file_;
  assign_paths(root_, "");
  return std::move(root_);
}

}  // namespace meshplan
