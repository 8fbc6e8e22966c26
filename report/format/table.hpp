// Aligned columns and colour for a terminal.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace meshplan {

enum class Colour : std::uint8_t { off, on };
enum class Tone : std::uint8_t { plain, strong, faint, good, warning, bad };

// Also makes the text safe to print.
std::string paint(std::string_view text, Tone tone, Colour colour);

inline std::string line(std::string_view text, Tone tone, Colour colour) {
  return paint(text, tone, colour) + "\n";
}

std::string lines(const std::vector<std::string>& texts, Tone tone, Colour colour);

// A key with spaces for its underscores.
std::string in_words(std::string_view key);

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
};

using Row = std::vector<Cell>;

Row heading(std::initializer_list<std::string_view> titles);

// The last cell of a row shorter than the longest runs on over the columns that it lacks.
std::string render(const std::vector<Row>& rows, Colour colour);

// "██████░░"
std::string bar(double share, int width);

}  // namespace meshplan
