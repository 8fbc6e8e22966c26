// A picture as a list of shapes. It is written as SVG here, and painted by the desktop app.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/message.hpp"

namespace meshplan::chart {

enum class Ink : std::uint8_t {
  paper,
  text,
  faint,
  grid,
  blue,
  orange,
  green,
  purple,
  sky,
  vermilion,
  yellow,
  grey,
  black,  // It is for letters on a series' colour, in either theme.
};
enum class Theme : std::uint8_t { light, dark };
constexpr auto enum_names(Theme /*tag*/) { return names("light", "dark"); }

// As 0xRRGGBB. The colours are Okabe and Ito's, which colour-blind people can tell apart.
std::uint32_t rgb_of(Ink ink, Theme theme);

// The colours repeat after the eighth series.
Ink series_ink(std::size_t index);

// In pixels, from the top left.
struct Point {
  double x = 0;
  double y = 0;
};

enum class Anchor : std::uint8_t { start, middle, end };

inline constexpr double kTextSize = 12;
inline constexpr double kMargin = 12;
// A text's baseline is this many ems below its middle line. It is assumed.
inline constexpr double kBaseline = 0.35;

struct Shape {
  enum class Kind : std::uint8_t { box, line, area, dot, text };

  Kind kind = Kind::box;
  // A box has two corners and a dot its centre. A text has the anchor of its middle line.
  std::vector<Point> points;
  Ink ink = Ink::text;
  double size = 1;  // This is a line's width, a dot's radius or a text's height.
  double opacity = 1;
  bool dashed = false;
  bool bold = false;
  Anchor anchor = Anchor::start;
  Message text;  // Any shape but a text shows this on hovering.
  int id = -1;   // A click on the shape selects this.
};

// Where a picture will be shown.
struct Canvas {
  double width = 640;
  double height = 360;
  std::function<double(const Message&)> measure;  // Without it, the width at kTextSize is estimated.

  [[nodiscard]] double width_of(const Message& text) const;
};

struct Drawing {
  double width = 0;
  double height = 0;
  std::vector<Shape> shapes;

  // Each reference holds until the next shape is added.
  Shape& box(Point from, Point to, Ink ink, double opacity = 1);
  Shape& line(std::vector<Point> points, Ink ink, double size = 1);
  Shape& text(Point at, Message words, Ink ink = Ink::text, Anchor anchor = Anchor::start);

  // Puts another drawing's corner at a point, and grows to hold it.
  void place(const Drawing& other, Point at);

  // The topmost shape near a point that has something to say, or null.
  [[nodiscard]] const Shape* hit(Point at) const;
};

struct LegendEntry {
  Message name;
  Ink ink = Ink::text;
  double opacity = 1;
  int marker = -1;  // Without one, the entry has a swatch.
};

// Draws rows of entries from `top` down, and returns where they end.
double add_legend(Drawing& drawing, const Canvas& canvas, const std::vector<LegendEntry>& entries,
                  double top);

// A disc, square, diamond or triangle, so that series differ by more than colour.
Shape marker_shape(int marker, Point centre, double radius, Ink ink);

// For the content and attributes of HTML and SVG.
std::string escape_markup(std::string_view text);

std::string to_svg(const Drawing& drawing, Theme theme = Theme::light);

}  // namespace meshplan::chart
