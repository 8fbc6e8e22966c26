// Charts as their data. draw() lays one out for any size.
#pragma once

#include <optional>
#include <variant>

#include "report/charts/drawing.hpp"

namespace meshplan::chart {

enum class Unit : std::uint8_t { number, count, seconds, usd };

struct Scale {
  Message title;
  Unit unit = Unit::number;
  bool logarithmic = false;
};

struct Mark {
  double x = 0;
  double y = 0;
  Message label;  // It is shown only where there is room.
  Message tip;
  int id = -1;
  bool chosen = false;
};

struct Series {
  enum class Style : std::uint8_t {
    points,
    joined,  // The points are on a line.
    line,
    guide,  // The line is dashed.
    layer,  // It is filled down to zero, over the layers before it.
  };

  Message name;  // A series without one is not in the legend.
  Style style = Style::points;
  Ink ink = Ink::blue;
  std::vector<Mark> marks;
  int marker = 0;
};

// A line across a chart, such as a capacity or a deadline.
struct Threshold {
  Message name;
  double value = 0;
  bool on_x = false;
};

struct Plot {
  Message title;
  Scale x;
  Scale y;
  std::vector<Series> series;
  std::vector<Threshold> thresholds;
};

// The bars are horizontal and stacked.
struct Bars {
  struct Bar {
    Message name;
    std::vector<double> values;  // There is one for each part.
  };

  Message title;
  Scale scale;
  std::vector<LegendEntry> parts;
  std::vector<Bar> bars;
  std::optional<Threshold> threshold;
};

using Chart = std::variant<Plot, Bars>;

Drawing draw(const Chart& chart, const Canvas& canvas);
double natural_height(const Chart& chart);

// Round values between two ends, at most about `most` of them.
std::vector<double> ticks_between(double low, double high, const Scale& scale, double most);
Message tick_label(double value, Unit unit);

}  // namespace meshplan::chart
