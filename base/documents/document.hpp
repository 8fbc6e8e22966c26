// YAML and JSON as one tree that remembers where each value came from.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace meshplan {

struct Value {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string text;          // A scalar is kept as text, since its type is up to the reader.
  std::vector<Value> items;  // These are a list's items or a map's entries.
  std::string key;           // The parent map holds it under this key.
  std::string path;          // The keys from the root are joined with dots, as in "layout.tp".
  Origin origin;

  [[nodiscard]] bool is_map() const { return kind == Kind::map; }
  [[nodiscard]] bool is_list() const { return kind == Kind::list; }

  // The entry of a map. One that is null counts as absent.
  [[nodiscard]] const Value* find(std::string_view name) const;

  // The value at a dotted path, or the nearest of its parents that exists.
  [[nodiscard]] const Value& nearest(std::string_view dotted) const;

  // Puts a value at a dotted path, making the maps on the way.
  void set(std::string_view dotted, Value value);

  [[noreturn]] void refuse(const Message& reason, const Message& hint) const;
};

Value scalar(std::string text, Origin origin);

void refuse_repeated_keys(const Value& value);

// Sets the path of a value, and of all below it, from its parent's.
void assign_paths(Value& value, const std::string& parent);

Value parse_yaml(std::string_view text, const std::string& file);

// Also takes the bare `Infinity` and `NaN` that Python writes.
Value parse_json(std::string_view text, const std::string& file);

// Puts the keys in lower case, as our own formats have them however they were typed.
Value with_plain_keys(Value document);

// Reads a file in one of our own formats: JSON if the name ends in .json, else YAML. `-` is standard input.
Value read_document(const std::filesystem::path& path);

}  // namespace meshplan
