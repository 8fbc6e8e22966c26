#include "planner/evidence/pickle.hpp"

#include <bit>
#include <climits>

#include "base/messages/explain.hpp"

namespace meshplan {
namespace {

constexpr Bytes kLargestPickle = 256 * kMiB;
constexpr std::size_t kMostObjects = std::size_t{16} << 20U;
constexpr std::size_t kDeepestPickle = 64;
// A dict of a snapshot has fewer keys, and only so many are searched.
constexpr std::size_t kMostKeys = 32;

// The names are those of Python's pickletools.
enum class Opcode : std::uint8_t {
  mark = '(',
  stop = '.',
  binfloat = 'G',
  binint = 'J',
  binint1 = 'K',
  binint2 = 'M',
  none = 'N',
  binunicode = 'X',
  empty_list = ']',
  append = 'a',
  appends = 'e',
  binget = 'h',
  long_binget = 'j',
  binput = 'q',
  long_binput = 'r',
  setitem = 's',
  tuple = 't',
  setitems = 'u',
  empty_tuple = ')',
  empty_dict = '}',
  proto = 0x80,
  tuple1 = 0x85,
  tuple2 = 0x86,
  tuple3 = 0x87,
  newtrue = 0x88,
  newfalse = 0x89,
  long1 = 0x8a,
  short_binunicode = 0x8c,
  memoize = 0x94,
  frame = 0x95,
};

struct EndOfPickle : std::exception {};

const Pickle::Object& no_object() {
  static const Pickle::Object kNothing;
  return kNothing;
}

}  // namespace

const Pickle::Object& Pickle::Object::operator[](std::string_view key) const {
  for (std::size_t i = 0; is_dict && i + 1 < std::min(items.size(), 2 * kMostKeys); i += 2) {
    if (items[i]->text == key) return *items[i + 1];
  }
  return no_object();
}

Pickle::Pickle(ByteSource& source) : source_(source) {
  try {
    while (step()) {
      if (Bytes(real(source.position())) > kLargestPickle)
        source.refuse(msg::evidence_too_large(kLargestPickle));
    }
  } catch (const EndOfPickle&) {
    source.mark_cut_short();
    while (!marks_.empty()) move_into_container(pop_mark());
  }
}

const Pickle::Object& Pickle::root() const { return stack_.empty() ? no_object() : *stack_.front(); }

std::string Pickle::take(std::uint64_t count) {
  if (Bytes(static_cast<double>(count)) > kLargestPickle)
    source_.refuse(msg::evidence_too_large(kLargestPickle));
  std::string bytes;
  while (bytes.size() < count) {
    const std::string_view more = source_.ahead().substr(0, count - bytes.size());
    if (more.empty()) throw EndOfPickle();
    bytes += more;
    source_.skip(more.size());
  }
  return bytes;
}

std::uint64_t Pickle::take_unsigned(std::size_t bytes) {
  const std::string little_endian = take(bytes);
  std::uint64_t value = 0;
  for (std::size_t i = bytes; i-- > 0;)
    value = value << CHAR_BIT | static_cast<std::uint8_t>(little_endian[i]);
  return value;
}

double Pickle::take_signed(std::size_t bytes) {
  const std::uint64_t value = take_unsigned(bytes);
  if (bytes == 0 || bytes >= sizeof value) return static_cast<double>(static_cast<std::int64_t>(value));
  const std::size_t unused = (sizeof value - bytes) * CHAR_BIT;
  return static_cast<double>(static_cast<std::int64_t>(value << unused) >> unused);
}

void Pickle::push(Object object) {
  if (objects_.size() >= kMostObjects) source_.refuse(msg::evidence_many_events(kMostObjects));
  stack_.push_back(&objects_.emplace_back(std::move(object)));
}

std::size_t Pickle::pop_mark() {
  if (marks_.empty() || marks_.back() > stack_.size()) source_.refuse(msg::evidence_broken_pickle);
  const std::size_t mark = marks_.back();
  marks_.pop_back();
  return mark;
}

std::size_t Pickle::below_top(std::size_t count) const {
  if (stack_.size() < count) source_.refuse(msg::evidence_broken_pickle);
  return stack_.size() - count;
}

void Pickle::move_into_container(std::size_t from) {
  if (from == 0) source_.refuse(msg::evidence_broken_pickle);
  std::vector<const Object*>& items = stack_[from - 1]->items;
  items.insert(items.end(), stack_.begin() + static_cast<std::ptrdiff_t>(from), stack_.end());
  stack_.resize(from);
}

void Pickle::make_tuple(std::size_t from) {
  Object tuple{.items = {stack_.begin() + static_cast<std::ptrdiff_t>(from), stack_.end()}};
  stack_.resize(from);
  push(std::move(tuple));
}

bool Pickle::step() {
  using enum Opcode;
  const auto remember = [&](std::uint64_t index) {
    // Python numbers them in order.
    if (index != memo_.size() || index >= kMostObjects) source_.refuse(msg::evidence_broken_pickle);
    memo_.push_back(stack_[below_top(1)]);
  };
  const auto recall = [&](std::uint64_t index) {
    if (index >= memo_.size() || stack_.size() >= kMostObjects) source_.refuse(msg::evidence_broken_pickle);
    stack_.push_back(memo_[index]);
  };
  switch (const auto opcode = static_cast<Opcode>(take_unsigned(1))) {
    case stop: return false;
    case proto: take(1); break;
    case frame: take(sizeof(std::uint64_t)); break;
    case mark:
      if (marks_.size() >= kDeepestPickle) source_.refuse(msg::evidence_too_deep(kDeepestPickle));
      marks_.push_back(stack_.size());
      break;
    case none:
    case newfalse:
    case empty_list:
    case empty_tuple: push({}); break;
    case newtrue: push({1}); break;
    case empty_dict: push({.is_dict = true}); break;
    case binint: push({take_signed(4)}); break;
    case binint1: push({static_cast<double>(take_unsigned(1))}); break;
    case binint2: push({static_cast<double>(take_unsigned(2))}); break;
    case long1: push({take_signed(take_unsigned(1))}); break;
    case binfloat: push({std::bit_cast<double>(__builtin_bswap64(take_unsigned(sizeof(double))))}); break;
    case binunicode: push({.text = take(take_unsigned(4))}); break;
    case short_binunicode: push({.text = take(take_unsigned(1))}); break;
    case append: move_into_container(below_top(1)); break;
    case setitem: move_into_container(below_top(2)); break;
    case appends:
    case setitems: move_into_container(pop_mark()); break;
    case tuple: make_tuple(pop_mark()); break;
    case tuple1:
    case tuple2:
    case tuple3:
      make_tuple(below_top(static_cast<std::size_t>(opcode) - static_cast<std::size_t>(tuple1) + 1));
      break;
    case memoize: remember(memo_.size()); break;
    case binput: remember(take_unsigned(1)); break;
    case long_binput: remember(take_unsigned(4)); break;
    case binget: recall(take_unsigned(1)); break;
    case long_binget: recall(take_unsigned(4)); break;
    default: source_.refuse(msg::evidence_pickle_has_code);
  }
  return true;
}

}  // namespace meshplan
