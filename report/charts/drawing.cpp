#include "report/charts/drawing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text.hpp"
#include "base/wording.hpp"

namespace meshplan::chart {
namespace {

constexpr double kLegendRow = 20;
// The mean width of a Latin character, in ems. It is assumed.
constexpr double kLatinWidth = 0.6;

std::string svg_points(const std::vector<Point>& points) {
  std::string text;
  for (const Point& point : points)
    text += fmt::format("{}{:.1f},{:.1f}", text.empty() ? "" : " ", point.x, point.y);
  return text;
}

std::string svg_of(const Shape& shape, Theme theme) {
  const std::string colour = fmt::format("#{:06x}", rgb_of(shape.ink, theme));
  const std::string faded = shape.opacity < 1 ? fmt::format(R"( opacity="{:.2g}")", shape.opacity) : "";
  const auto element = [&](std::string_view tag, const std::string& geometry) {
    const std::string start = fmt::format(R"(<{} {} fill="{}"{})", tag, geometry, colour, faded);
    if (shape.text.empty()) return start + "/>";
    return fmt::format("{}><title>{}</title></{}>", start, escape_markup(wording(shape.text)), tag);
  };
  const Point at = shape.points.front();
  const Point to = shape.points.back();
  switch (shape.kind) {
    case Shape::Kind::box:
      return element("rect", fmt::format(R"(x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}")", at.x,
                                         at.y, to.x - at.x, to.y - at.y));
    case Shape::Kind::area:
      return element("polygon", fmt::format(R"(points="{}")", svg_points(shape.points)));
    case Shape::Kind::dot:
      return element("circle", fmt::format(R"(cx="{:.1f}" cy="{:.1f}" r="{:g}")", at.x, at.y, shape.size));
    case Shape::Kind::line:
      return fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="{:g}"{}{}/>)",
                         svg_points(shape.points), colour, shape.size, faded,
                         shape.dashed ? R"( stroke-dasharray="5 4")" : "");
    case Shape::Kind::text: break;
  }
  constexpr std::array<std::string_view, 3> kAnchors{"start", "middle", "end"};
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" font-size="{:g}" text-anchor="{}" fill="{}"{}>{}</text>)",
                     at.x, at.y + kBaseline * shape.size, shape.size,
                     kAnchors.at(static_cast<std::size_t>(shape.anchor)), colour,
                     shape.bold ? R"( font-weight="600")" : "", escape_markup(wording(shape.text)));
}

}  // namespace

std::uint32_t rgb_of(Ink ink, Theme theme) {
  using Palette = std::array<std::uint32_t, 13>;
  constexpr Palette kLight{0xffffff, 0x1d232b, 0x5d6875, 0xe2e6eb, 0x0072b2, 0xe69f00, 0x009e73,
                           0xcc79a7, 0x56b4e9, 0xd55e00, 0xd9cc2b, 0x9aa3ad, 0x10141a};
  constexpr Palette kDark{0x1f242b, 0xe6eaef, 0xa0abb8, 0x363d47, 0x2b8fd0, 0xe69f00, 0x12b085,
                          0xcc79a7, 0x8fd0f5, 0xf0742a, 0xf0e442, 0x6f7a87, 0x10141a};
  return (theme == Theme::light ? kLight : kDark).at(static_cast<std::size_t>(ink));
}

Ink series_ink(std::size_t index) {
  constexpr auto kFirst = static_cast<std::size_t>(Ink::blue);
  return static_cast<Ink>(kFirst + index % (static_cast<std::size_t>(Ink::grey) + 1 - kFirst));
}

double Canvas::width_of(const Message& text) const {
  if (measure) return measure(text);
  double ems = 0;
  // A character of three bytes or more is taken as full width.
  for (const unsigned char c : wording(text)) ems += c >= 0xe3 ? 1 : ((c & 0xc0U) == 0x80 ? 0 : kLatinWidth);
  return ems * kTextSize;
}

Shape& Drawing::box(Point from, Point to, Ink ink, double opacity) {
  return shapes.emplace_back(Shape{.points = {from, to}, .ink = ink, .opacity = opacity});
}

Shape& Drawing::line(std::vector<Point> points, Ink ink, double size) {
  return shapes.emplace_back(Shape{Shape::Kind::line, std::move(points), ink, size});
}

Shape& Drawing::text(Point at, Message words, Ink ink, Anchor anchor) {
  return shapes.emplace_back(Shape{.kind = Shape::Kind::text,
                                   .points = {at},
                                   .ink = ink,
                                   .size = kTextSize,
                                   .anchor = anchor,
                                   .text = std::move(words)});
}

void Drawing::place(const Drawing& other, Point at) {
  for (Shape shape : other.shapes) {
    for (Point& point : shape.points) point = {point.x + at.x, point.y + at.y};
    shapes.push_back(std::move(shape));
  }
  width = std::max(width, at.x + other.width);
  height = std::max(height, at.y + other.height);
}

const Shape* Drawing::hit(Point at) const {
  for (const Shape& shape : shapes | std::views::reverse) {
    if (shape.kind == Shape::Kind::text || shape.text.empty()) continue;
    const double reach = shape.kind == Shape::Kind::box ? 0.5 : shape.size + 3;
    const auto [left, right] = std::ranges::minmax(shape.points, {}, &Point::x);
    const auto [top, bottom] = std::ranges::minmax(shape.points, {}, &Point::y);
    if (at.x >= left.x - reach && at.x <= right.x + reach && at.y >= top.y - reach &&
        at.y <= bottom.y + reach)
      return &shape;
  }
  return nullptr;
}

double add_legend(Drawing& drawing, const Canvas& canvas, const std::vector<LegendEntry>& entries,
                  double top) {
  Point at{kMargin, top + kLegendRow / 2};
  for (const LegendEntry& entry : entries) {
    const double width = canvas.width_of(entry.name) + 15;
    if (at.x > kMargin && at.x + width > canvas.width - kMargin) at = {kMargin, at.y + kLegendRow};
    if (entry.marker < 0) {
      drawing.box({at.x, at.y - 5}, {at.x + 10, at.y + 5}, entry.ink, entry.opacity);
    } else {
      drawing.shapes.push_back(marker_shape(entry.marker, {at.x + 5, at.y}, 4.5, entry.ink));
    }
    drawing.text({at.x + 15, at.y}, entry.name, Ink::faint);
    at.x += width + 14;
  }
  return entries.empty() ? top : at.y + kLegendRow / 2;
}

Shape marker_shape(int marker, Point centre, double radius, Ink ink) {
  const std::array<std::vector<Point>, 5> outlines{{{},
                                                    {{-0.9, -0.9}, {0.9, -0.9}, {0.9, 0.9}, {-0.9, 0.9}},
                                                    {{0, -1.25}, {1.25, 0}, {0, 1.25}, {-1.25, 0}},
                                                    {{0, -1.2}, {1.2, 0.9}, {-1.2, 0.9}},
                                                    {{0, 1.2}, {1.2, -0.9}, {-1.2, -0.9}}}};
  std::vector<Point> corners = outlines.at(marker % outlines.size());
  if (corners.empty()) return {Shape::Kind::dot, {centre}, ink, radius};
  for (Point& corner : corners) corner = {centre.x + radius * corner.x, centre.y + radius * corner.y};
  return {Shape::Kind::area, corners, ink};
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const std::string& line : split(text, '\n')) {
    if (!escaped.empty()) escaped += '\n';
    for (const char c : printable(line)) {
      const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
      escaped += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
    }
  }
  return escaped;
}

std::string to_svg(const Drawing& drawing, Theme theme) {
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
      R"(font-family="system-ui, sans-serif"><rect width="100%" height="100%" fill="#{2:06x}"/>)",
      drawing.width, drawing.height, rgb_of(Ink::paper, theme));
  for (const Shape& shape : drawing.shapes) svg += "\n" + svg_of(shape, theme);
  return svg + "\n</svg>\n";
}

}  // namespace meshplan::chart
