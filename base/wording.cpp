#include "base/wording.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace meshplan {
namespace {

std::string word_argument(const Argument& argument, const Translation& translation) {
  return std::visit(Overloaded{[](const std::string& text) { return text; },
                               [](Count count) { return std::to_string(count); },
                               [](double number) { return fmt::format("{}", number); },
                               [](Percent percent) { return fmt::format("{:.0f}%", 100 * percent.share); },
                               [](Bytes bytes) { return format_bytes(bytes); },
                               [](Seconds time) { return format_duration(time); },
                               [](Usd cost) { return format_usd(cost); },
                               [&](const Message& message) { return wording(message, translation); }},
                    argument.value);
}

}  // namespace

// One pass, so that a `%1` in a user's text stays as it is.
std::string wording(const Message& message, const Translation& translation) {
  if (message.empty()) return {};
  const std::string words = translation ? translation(message.kind()) : std::string(message.kind().english);
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto index = static_cast<std::size_t>(words[i + 1] - '1');
    if (words[i] == '%' && index < message.arguments().size()) {
      text += word_argument(message.arguments()[index], translation);
      ++i;
    } else {
      text += words[i];
    }
  }
  return text;
}

std::vector<std::string> wordings(const std::vector<Message>& messages) {
  std::vector<std::string> texts;
  texts.reserve(messages.size());
  for (const Message& message : messages) texts.push_back(wording(message));
  return texts;
}

}  // namespace meshplan
