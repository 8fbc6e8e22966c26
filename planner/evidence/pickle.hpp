// Python's pickles of plain data. One that names any code is refused, so nothing can be run or imported.
#pragma once

#include <deque>

#include "planner/evidence/byte_source.hpp"

namespace meshplan {

class Pickle {
 public:
  // A dict has its keys and values in turn. Objects may be shared, and may hold themselves.
  struct Object {
    double number = 0;
    std::string text;
    std::vector<const Object*> items;
    bool is_dict = false;

    // It is an empty object where the key is absent.
    const Object& operator[](std::string_view key) const;
  };

  explicit Pickle(ByteSource& source);
  [[nodiscard]] const Object& root() const;

 private:
  bool step();
  std::string take(std::uint64_t count);
  std::uint64_t take_unsigned(std::size_t bytes);
  double take_signed(std::size_t bytes);
  void push(Object object);
  std::size_t pop_mark();
  [[nodiscard]] std::size_t below_top(std::size_t count) const;
  void move_into_container(std::size_t from);
  void make_tuple(std::size_t from);

  ByteSource& source_;
  std::deque<Object> objects_;
  std::vector<Object*> stack_;
  std::vector<std::size_t> marks_;
  std::vector<Object*> memo_;
};

}  // namespace meshplan
