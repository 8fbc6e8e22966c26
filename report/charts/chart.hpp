// Charts as their data. draw() lays one out for any size.
#pragma once

#include <optional>
#include <variant>

#include "report/charts/drawing.hpp"

namespace meshplan::chart {

enum class Unit : std::uint8_t { number, count, seconds, usd, share };

struct Scale {
  std::string title;
  Unit unit = Unit::number;
  bool logarithmic = false;
};

struct Mark {
  double x = 0;
  double y = 0;
  std::string label;  // shown beside it, where there is room
  std::string tip;
  int id = -1;
  bool chosen = false;
};

struct Series {
  enum class Style : std::uint8_t {
    points,
    joined,  // points on a line
    line,
    guide,  // dashed
    layer,  // filled down to zero, over the layers before it
  };

  std::string name;  // for the legend, if any
  Style style = Style::points;
  Ink ink = Ink::blue;
  std::vector<Mark> marks;
  int marker = 0;
};

// A line across a chart, such as a capacity or a deadline.
struct Threshold {
  std::string name;
  double value = 0;
  bool on_x = false;
};

struct Plot {
  std::string title;
  Scale x;
  Scale y;
  std::vector<Series> series;
  std::vector<Threshold> thresholds;
};

// Horizontal and stacked.
struct Bars {
  struct Bar {
    std::string name;
    std::vector<double> values;  // one for each part
  };

  std::string title;
  Scale scale;
  std::vector<LegendEntry> parts;
  std::vector<Bar> bars;
  std::optional<Threshold> threshold;
};

using Chart = std::variant<Plot, Bars>;

Drawing draw(const Chart& chart, const Canvas& canvas);

// The height that suits it.
double natural_height(const Chart& chart);

// Round values between two ends, at most about `most` of them.
std::vector<double> ticks_between(double low, double high, const Scale& scale, double most);
std::string tick_label(double value, Unit unit);

}  // namespace meshplan::chart
