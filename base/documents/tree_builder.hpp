// Turns a parser's events into a Value, within limits on depth and size.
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
    Value key;  // It is null until a map's next key has been seen.
  };

  const Value& attach(Value value);
  void charge(const Value& value);

  std::string file_;
  std::vector<Level> levels_;
  Value root_;
  std::size_t bytes_ = 0;
};

}  // namespace meshplan
