// What the program has to say, as a value: a kind and its arguments. Notes, verdicts, remedies and errors are
// all messages. The catalogues in base/messages/ declare the kinds, and base/wording.hpp puts words to them.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/enums.hpp"
#include "base/units.hpp"

namespace meshplan {

struct MessageKind {
  std::string_view id;  // Translations are found by it, so rewording the English loses none.
  std::string_view english;
};

// A share of 1, which is worded as a whole percentage with its sign.
struct Percent {
  double share = 0;
  bool operator==(const Percent&) const = default;
};

struct Argument;

// A default message has no kind, and says nothing.
class Message {
 public:
  Message() = default;
  Message(const MessageKind& kind, std::initializer_list<Argument> arguments);

  [[nodiscard]] bool empty() const { return kind_ == nullptr; }
  [[nodiscard]] bool is(const MessageKind& kind) const { return kind_ == &kind; }

  // These two need a message that is not empty.
  [[nodiscard]] const MessageKind& kind() const { return *kind_; }
  [[nodiscard]] const std::vector<Argument>& arguments() const { return *arguments_; }

  bool operator==(const Message& other) const;

 private:
  const MessageKind* kind_ = nullptr;
  std::shared_ptr<const std::vector<Argument>> arguments_;
};

using Messages = std::vector<Message>;

// A string is a name or a user's own text, and is never translated. An enum stands for its name.
struct Argument {
  Argument(const char* text);
  Argument(std::string_view text);
  Argument(const std::string& text);
  Argument(std::integral auto count) : value(static_cast<Count>(count)) {}
  Argument(NamedEnum auto choice) : Argument(name_of(choice)) {}
  Argument(double number) : value(number) {}
  Argument(Percent share) : value(share) {}
  Argument(Bytes bytes) : value(bytes) {}
  Argument(Seconds time) : value(time) {}
  Argument(Usd cost) : value(cost) {}
  Argument(const Message& message);
  Argument(const MessageKind& kind) : Argument(Message(kind, {})) {}

  bool operator==(const Argument&) const;

  std::variant<std::string, Count, double, Percent, Bytes, Seconds, Usd, Message> value;
};

// The highest of the placeholders %1 to %9.
consteval std::size_t count_arguments(std::string_view words) {
  std::size_t count = 0;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] == '%' && words[i] >= '1' && words[i] <= '9')
      count = std::max<std::size_t>(count, words[i] - '0');
  }
  return count;
}

// A row of a catalogue. `msg::use(2)` makes a message, and does not compile with too few or many arguments.
// A kind without arguments converts to its message.
template <std::size_t N>
struct MessageKindOf : MessageKind {
  template <class... A>
    requires(sizeof...(A) == N)
  Message operator()(const A&... arguments) const {
    return {*this, {Argument(arguments)...}};
  }

  operator Message() const
    requires(N == 0)
  {
    return {*this, {}};
  }
};

// "a, b and c", where `last` is msg::list_and. The result is empty if the items are.
Message join_items(const std::vector<Argument>& items, const MessageKindOf<2>& last);

template <class Items>
Message joined(const Items& items, const MessageKindOf<2>& last) {
  return join_items({std::begin(items), std::end(items)}, last);
}

}  // namespace meshplan
