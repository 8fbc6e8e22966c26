#include "base/message.hpp"

#include <span>

#include "base/messages/common.hpp"

namespace meshplan {
namespace {

// Halving keeps the nesting shallow, however long the list is.
Argument with_commas(std::span<const Argument> items) {
  if (items.size() == 1) return items.front();
  const std::size_t half = items.size() / 2;
  return msg::comma(with_commas(items.first(half)), with_commas(items.subspan(half)));
}

}  // namespace

Message::Message(const MessageKind& kind, std::initializer_list<Argument> arguments)
    : kind_(&kind), arguments_(std::make_shared<const std::vector<Argument>>(arguments)) {}

bool Message::operator==(const Message& other) const {
  return kind_ == other.kind_ && (empty() || arguments() == other.arguments());
}

Argument::Argument(const char* text) : value(std::string(text)) {}
Argument::Argument(std::string_view text) : value(std::string(text)) {}
Argument::Argument(const std::string& text) : value(text) {}
Argument::Argument(const Message& message) : value(message) {}

bool Argument::operator==(const Argument&) const = default;

Message join_items(const std::vector<Argument>& items, const MessageKindOf<2>& last) {
  if (items.empty()) return {};
  if (items.size() == 1) return msg::verbatim(items.front());
  return last(with_commas(std::span(items).first(items.size() - 1)), items.back());
}

}  // namespace meshplan
