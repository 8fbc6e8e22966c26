#include "report/format/table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "base/wording.hpp"

namespace meshplan {
namespace {

constexpr std::size_t kGutter = 3;

// Counts characters, since UTF-8's continuation bytes take no column.
std::size_t width_of(std::string_view words) {
  return std::ranges::count_if(words,
                               [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80U; });
}

}  // namespace

std::string paint(const Argument& text, Tone tone, Colour colour) {
  constexpr std::array<std::string_view, 6> kCodes{"", "1", "2", "32", "33", "31"};
  std::string words = printable(wording(msg::verbatim(text)));
  if (colour == Colour::off || tone == Tone::plain) return words;
  return "\x1b[" + std::string(kCodes.at(static_cast<std::size_t>(tone))) + "m" + words + "\x1b[0m";
}

std::string lines(const Messages& texts, Tone tone, Colour colour) {
  std::string text;
  for (const Message& each : texts) text += line(each, tone, colour);
  return text;
}

std::string note_lines(const Messages& notes, Colour colour) {
  std::string text;
  for (const Message& note : notes) text += line("Note: " + wording(note), Tone::warning, colour);
  return text;
}

Row row_of(Tone tone, std::initializer_list<Argument> texts) {
  Row row;
  for (const Argument& text : texts) row.emplace_back(text, tone);
  return row;
}

std::string render(const std::vector<Row>& rows, Colour colour) {
  std::vector<std::vector<std::string>> words;
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    std::vector<std::string>& cells = words.emplace_back();
    for (const Cell& cell : row) cells.push_back(wording(cell.text));
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], width_of(cells[i]));
  }
  std::string text;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::vector<std::string>& cells = words[at];
    std::size_t padding = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!cells[i].empty())
        text += std::string(std::exchange(padding, 0), ' ') + paint(cells[i], rows[at][i].tone, colour);
      if (i + 1 < cells.size() && widths[i] > 0) padding += widths[i] - width_of(cells[i]) + kGutter;
    }
    text += '\n';
  }
  return text;
}

std::string bar(double share, int width) {
  const auto filled = std::lround(std::clamp(share, 0.0, 1.0) * width);
  std::string text;
  for (int i = 0; i < width; ++i) text += i < filled ? "█" : "░";
  return text;
}

}  // namespace meshplan
