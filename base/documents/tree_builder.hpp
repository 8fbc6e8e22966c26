// Turns a parser's events into a Value, within limits on depth and size. Shared by the YAML and JSON readers.
#pragma once

#include <string>
#include <vector>

#include "base/documents/document.hpp"

namespace meshplan {

class TreeBuilder {
 public:
  explicit TreeBuilder(std::string file) : file_(std::move(file)) {}

  // In a map, values alternate between keys and their entries.
  const Value& add(Value value, int line);
  void open(Value::Kind kind, int line);
  const Value& close();
  Value finish();

  [[noreturn]] void refuse(int line, const Message& reason, const Message& hint) const;

 private:
  struct Level {
    Value value;
    Value key;  // null until a map's next key has been seen
  };

  const Value& place(Value value);
  void count(const Value& value);

  std::string file_;
  std::vector<Level> levels_;
  Value root_;
  std::size_t weight_ = 0;
};

}  // namespace meshplan
