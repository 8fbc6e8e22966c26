// Tables, which every front end shows, and their form in a terminal: aligned columns and colour.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/messages/common.hpp"

namespace meshplan {

enum class Colour : std::uint8_t { off, on };
enum class Tone : std::uint8_t { plain, strong, faint, good, warning, bad };

// Puts English words to a message or a figure, and makes the text safe to print.
std::string paint(const Argument& text, Tone tone, Colour colour);

inline std::string line(const Argument& text, Tone tone, Colour colour) {
  return paint(text, tone, colour) + "\n";
}

std::string lines(const Messages& texts, Tone tone, Colour colour);

// A line for each, as a warning.
std::string note_lines(const Messages& notes, Colour colour);

struct Cell {
  Cell(const Argument& content, Tone emphasis = Tone::plain) : text(msg::verbatim(content)), tone(emphasis) {}

  Message text;
  Tone tone;
};

using Row = std::vector<Cell>;

Row row_of(Tone tone, std::initializer_list<Argument> texts);
inline Row heading(std::initializer_list<Argument> titles) { return row_of(Tone::faint, titles); }

// The first cell of a row, with an arrow if the row is the one to take.
inline Message marked(bool is_chosen, const Argument& text) {
  return msg::space(is_chosen ? "▸" : " ", text);
}

inline Argument shown_if(bool is_shown, const Argument& text) { return is_shown ? text : Argument(""); }

template <class T>
Argument shown_or(const std::optional<T>& figure, std::string_view absent = "") {
  return figure ? Argument(*figure) : Argument(absent);
}

// The last cell of a row shorter than the longest runs on over the columns that it lacks.
std::string render(const std::vector<Row>& rows, Colour colour);

// "██████░░"
std::string bar(double share, int width);

}  // namespace meshplan
