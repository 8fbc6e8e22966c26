// Names and numbers as people type them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"

namespace meshplan {

// Puts ASCII in place of full-width characters, and of the spaces and dashes of typography.
std::string as_typed(std::string_view text);

std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);

std::string lower_case(std::string_view text);

// Lower case without `-`, `_` or spaces, so that `ZeRO-3` matches `zero3`.
std::string fold(std::string_view name);

// Replaces control characters and broken UTF-8, so that a user's file cannot drive the terminal.
std::string printable(std::string_view text);

// "a, b or c".
std::string join(std::span<const std::string> words, std::string_view last_word = "or");

// The hint for a name that is not among `known`: the nearest ones if any is near, else all of a short list.
Message suggest(std::string_view name, std::span<const std::string> known);

// Reads `12`, `1.5e9`, `1,024`, `1_024`, `500M`, `2B` and `15T`. `k` is `thousand`, because a sequence of
// 8k is 8192 tokens while a run of 8k steps is 8000.
std::optional<double> parse_number(std::string_view text, double thousand = 1000);

// Reads `90s`, `30m`, `24h`, `2d` and `1w`. A bare number has no unit and is refused.
std::optional<Seconds> parse_duration(std::string_view text);

// These write three significant figures, with a unit that suits the magnitude.
std::string format_number(double number);
std::string format_count(double count);
std::string format_duration(Seconds time);
std::string format_bytes(Bytes bytes);
std::string format_usd(Usd cost);

}  // namespace meshplan
