// Puts words to messages. Only what writes for people calls this: reports and front ends.
#pragma once

#include <functional>

#include "base/message.hpp"

namespace meshplan {

// The words for a kind in some language, with %1 to %9 for its arguments.
using Translation = std::function<std::string(const MessageKind&)>;

// In English, unless a translation is given.
std::string wording(const Message& message, const Translation& translation = {});

// Each of them, in English.
std::vector<std::string> wordings(const std::vector<Message>& messages);

}  // namespace meshplan
