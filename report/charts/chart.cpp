#include "report/charts/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "report/format/labels.hpp"

namespace meshplan::chart {
namespace {

constexpr double kRow = 20;
constexpr double kBarRow = 30;
// Past this many, points are drawn small and see-through.
constexpr std::size_t kCrowd = 150;

// Maps values to pixels.
struct Ruler {
  Scale scale;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  double from = 0;
  double to = 1;

  void include(double value) {
    if (!std::isfinite(value) || (scale.logarithmic && value <= 0)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }

  void pad(double share) {
    if (low > high) low = high = 1;
    const double factor = std::max(1.15, std::pow(high / low, share));
    low = scale.logarithmic ? low / factor : 0;
    high = scale.logarithmic ? high * factor : std::max(high * (1 + share), 1e-12);
  }

  [[nodiscard]] double at(double value) const {
    value = std::clamp(value, low, high);
    return std::lerp(from, to,
                     scale.logarithmic ? std::log(value / low) / std::log(high / low) : value / high);
  }

  [[nodiscard]] std::vector<double> ticks(double spacing) const {
    return ticks_between(low, high, scale, std::max(2.0, std::abs(to - from) / spacing));
  }
};

double add_title(Drawing& drawing, const Message& title) {
  Shape& text = drawing.text({kMargin, kMargin + 6}, title);
  text.bold = true;
  text.size = kTextSize + 1;
  return kMargin + kRow;
}

void add_x_axis(Drawing& drawing, const Ruler& x, double top, double bottom) {
  for (const double tick : x.ticks(70)) {
    drawing.line({{x.at(tick), top}, {x.at(tick), bottom}}, Ink::grid);
    drawing.text({x.at(tick), bottom + 12}, tick_label(tick, x.scale.unit), Ink::faint, Anchor::middle);
  }
  drawing.text({(x.from + x.to) / 2, bottom + 30}, x.scale.title, Ink::faint, Anchor::middle);
}

void add_threshold(Drawing& drawing, const Message& name, Point from, Point to) {
  drawing.line({from, to}, Ink::vermilion, 1.5).dashed = true;
  drawing.text({to.x, to.y - 9}, name, Ink::vermilion,
               to.x > drawing.width / 2 ? Anchor::end : Anchor::start);
}

// Puts each label at the first corner of its point where it covers no other, or leaves it out.
class Labeller {
 public:
  Labeller(const Canvas& canvas, const Ruler& x, const Ruler& y) : canvas_(canvas), x_(x), y_(y) {}

  void avoid(Point at) { taken_.push_back({at.x - 5, at.x + 5, at.y}); }

  void add(Drawing& drawing, const Mark& mark) {
    const Point at{x_.at(mark.x), y_.at(mark.y)};
    const double width = canvas_.width_of(mark.label) * (mark.chosen ? 1.1 : 1);
    for (const Point offset :
         {Point{8, -14}, {8, 14}, {-8 - width, 14}, {-8 - width, -14}, {12, 0}, {-12 - width, 0}}) {
      const Extent extent{at.x + offset.x, at.x + offset.x + width, at.y + offset.y};
      const auto covers = [&](const Extent& other) {
        return extent.left < other.right && other.left < extent.right && std::abs(extent.y - other.y) < 13;
      };
      if (extent.left < x_.from || extent.right > canvas_.width || extent.y > y_.from - 6 ||
          extent.y < y_.to || std::ranges::any_of(taken_, covers))
        continue;
      taken_.push_back(extent);
      drawing.text({extent.left, extent.y}, mark.label, mark.chosen ? Ink::text : Ink::faint).bold =
          mark.chosen;
      return;
    }
  }

 private:
  struct Extent {
    double left;
    double right;
    double y;
  };

  const Canvas& canvas_;
  const Ruler& x_;
  const Ruler& y_;
  std::vector<Extent> taken_;
};

bool has_points(const Series& series) { return series.style <= Series::Style::joined; }

void add_path(Drawing& drawing, const Series& series, const Ruler& x, const Ruler& y) {
  if (series.marks.empty() || series.style == Series::Style::points) return;
  std::vector<Point> path;
  path.reserve(series.marks.size() + 2);
  for (const Mark& mark : series.marks) path.push_back({x.at(mark.x), y.at(mark.y)});
  if (series.style == Series::Style::layer) {
    path.insert(path.end(), {{path.back().x, y.from}, {path.front().x, y.from}});
    drawing.shapes.push_back({Shape::Kind::area, path, series.ink});
    return;
  }
  const bool is_guide = series.style == Series::Style::guide;
  drawing.line(path, series.ink, is_guide ? 1.2 : 2).dashed = is_guide;
}

void add_points(Drawing& drawing, const Plot& plot, const Canvas& canvas, const Ruler& x, const Ruler& y) {
  std::size_t count = 0;
  for (const Series& series : plot.series) count += has_points(series) ? series.marks.size() : 0;
  Labeller labeller(canvas, x, y);
  std::vector<const Mark*> labelled;
  for (const Series& series : plot.series) {
    if (!has_points(series)) continue;
    for (const Mark& mark : series.marks) {
      const Point at{x.at(mark.x), y.at(mark.y)};
      if (mark.chosen) drawing.shapes.push_back({Shape::Kind::dot, {at}, series.ink, 11, 0.3});
      Shape& shape = drawing.shapes.emplace_back(
          marker_shape(series.marker, at, count > kCrowd ? 2.2 : 4.5, series.ink));
      shape.opacity = count > kCrowd ? 0.6 : 1;
      shape.text = count > kCrowd ? Message() : mark.tip;
      shape.id = mark.id;
      labeller.avoid(at);
      if (!mark.label.empty()) labelled.insert(mark.chosen ? labelled.begin() : labelled.end(), &mark);
    }
  }
  for (const Mark* mark : labelled) labeller.add(drawing, *mark);
}

Drawing draw_plot(const Plot& plot, const Canvas& canvas) {
  Drawing drawing{canvas.width, canvas.height};
  Ruler x{plot.x};
  Ruler y{plot.y};
  std::vector<LegendEntry> legend;
  for (const Series& series : plot.series) {
    if (!series.name.empty())
      legend.push_back({series.name, series.ink, 1, has_points(series) ? series.marker : -1});
    for (const Mark& mark : series.marks) {
      x.include(mark.x);
      y.include(mark.y);
    }
  }
  for (const Threshold& threshold : plot.thresholds) (threshold.on_x ? x : y).include(threshold.value);
  const bool is_filled = !plot.series.empty() && plot.series.front().style == Series::Style::layer;
  x.pad(std::ranges::any_of(plot.series, has_points) && !is_filled ? 0.06 : 0);
  y.pad(0.1);
  const double top = add_legend(drawing, canvas, legend, add_title(drawing, plot.title));
  drawing.text({kMargin, top + 12}, plot.y.title, Ink::faint);
  y.to = top + kRow + 8;
  y.from = std::max(y.to + 10, canvas.height - 2 * kRow - 2);
  const std::vector<double> ticks = y.ticks(36);
  for (const double tick : ticks)
    x.from = std::max(x.from, kMargin + 6 + canvas.width_of(tick_label(tick, plot.y.unit)));
  x.to = canvas.width - 2 * kMargin;
  for (const double tick : ticks) {
    drawing.line({{x.from, y.at(tick)}, {x.to, y.at(tick)}}, Ink::grid);
    drawing.text({x.from - 6, y.at(tick)}, tick_label(tick, plot.y.unit), Ink::faint, Anchor::end);
  }
  add_x_axis(drawing, x, y.to, y.from);
  for (const Series& series : plot.series) add_path(drawing, series, x, y);
  for (const auto& [name, value, on_x] : plot.thresholds) {
    add_threshold(drawing, name, on_x ? Point{x.at(value), y.from} : Point{x.from, y.at(value)},
                  on_x ? Point{x.at(value), y.to} : Point{x.to, y.at(value)});
  }
  add_points(drawing, plot, canvas, x, y);
  return drawing;
}

Message value_label(double value, const Scale& scale) {
  return scale.unit == Unit::seconds ? msg::verbatim(Seconds(value))
                                     : msg::space(format_number(value), scale.title);
}

Drawing draw_bars(const Bars& chart, const Canvas& canvas) {
  Drawing drawing{canvas.width, canvas.height};
  Ruler x{chart.scale};
  std::vector<double> totals;
  for (const Bars::Bar& bar : chart.bars) {
    double& total = totals.emplace_back();
    for (const double value : bar.values) total += value;
    x.include(total);
    x.from = std::max(x.from, kMargin + 8 + canvas.width_of(bar.name));
  }
  if (chart.threshold) x.include(chart.threshold->value);
  x.pad(0.02);
  x.to = canvas.width - 6 * kMargin;
  std::vector<LegendEntry> legend;
  for (std::size_t part = 0; part < chart.parts.size(); ++part) {
    if (std::ranges::any_of(chart.bars,
                            [&](const Bars::Bar& bar) { return bar.values[part] > x.high / 500; }))
      legend.push_back(chart.parts[part]);
  }
  const double top =
      add_legend(drawing, canvas, legend, add_title(drawing, chart.title)) + (chart.threshold ? kRow : 6);
  const double count = real(std::ssize(chart.bars));
  const double row = std::clamp((canvas.height - 2 * kRow - 2 - top) / count, 1.0, kBarRow);
  add_x_axis(drawing, x, top, top + row * count);
  drawing.height = top + row * count + 2 * kRow + 2;
  const auto named_every = static_cast<std::size_t>(std::ceil(14 / row));
  for (std::size_t i = 0; i < chart.bars.size(); ++i) {
    const Bars::Bar& bar = chart.bars[i];
    const double middle = top + (static_cast<double>(i) + 0.5) * row;
    double sum = 0;
    for (std::size_t part = 0; part < bar.values.size(); ++part) {
      if (bar.values[part] <= 0) continue;
      const LegendEntry& entry = chart.parts[part];
      drawing
          .box({x.at(sum), middle - 0.38 * row}, {x.at(sum + bar.values[part]), middle + 0.38 * row},
               entry.ink, entry.opacity)
          .text = msg::colon(entry.name, value_label(bar.values[part], chart.scale));
      sum += bar.values[part];
    }
    if (i % named_every != 0) continue;
    drawing.text({x.from - 8, middle}, bar.name, Ink::text, Anchor::end);
    drawing.text({canvas.width - 6, middle}, value_label(totals[i], chart.scale), Ink::text, Anchor::end);
  }
  if (const auto& limit = chart.threshold)
    add_threshold(drawing, limit->name, {x.at(limit->value), top + row * count}, {x.at(limit->value), top});
  return drawing;
}

// Every value that could be a tick, rising.
std::vector<double> round_values(Unit unit) {
  const double decimal_below = unit == Unit::seconds ? 10 : 1e18;
  std::vector<double> values;
  for (int power = unit == Unit::count ? 0 : -9; std::pow(10, power) < decimal_below; ++power) {
    for (const double digit : {1, 2, 5}) values.push_back(digit * std::pow(10, power));
  }
  if (unit != Unit::seconds) return values;
  values.insert(values.end(), {10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200});
  for (const double days : round_values(Unit::count)) values.push_back(days * (kDay / kSecond));
  return values;
}

}  // namespace

std::vector<double> ticks_between(double low, double high, const Scale& scale, double most) {
  const std::vector<double> all = round_values(scale.unit);
  std::vector<double> ticks;
  if (scale.logarithmic) {
    std::vector<double> round = all;
    std::erase_if(round, [&](double value) { return value < low || value > high; });
    const auto stride = static_cast<std::size_t>(std::ceil(real(std::ssize(round)) / most));
    for (std::size_t i = 0; i < round.size(); i += stride) ticks.push_back(round[i]);
    if (ticks.size() > 1) return ticks;
    ticks.clear();
  }
  const double step = *std::lower_bound(all.begin(), all.end() - 1, (high - low) / most);
  for (auto i = static_cast<Count>(std::ceil(low / step));
       real(i) * step <= high && real(std::ssize(ticks)) <= most; ++i)
    ticks.push_back(real(i) * step);
  return ticks;
}

Message tick_label(double value, Unit unit) {
  const auto plain = [](double figure) {
    return figure >= 1e3 && figure == std::floor(figure) ? format_count(figure)
                                                         : fmt::format("{:.9g}", figure);
  };
  if (unit == Unit::usd) return msg::verbatim("$" + plain(value));
  if (unit != Unit::seconds || value == 0) return msg::verbatim(plain(value));
  for (const auto& [size, name] :
       {std::pair{kDay, "d"}, {kHour, "h"}, {kMinute, "min"}, {kSecond, "s"}, {kMillisecond, "ms"}}) {
    const double figure = Seconds(value) / size;
    if (figure >= 1 && (size <= kSecond || std::fmod(figure, 0.5) == 0))
      return size == kMinute ? msg::caption_minutes(plain(figure)) : msg::space(plain(figure), name);
  }
  return msg::space(plain(Seconds(value) / kMicrosecond), "µs");
}

Drawing draw(const Chart& chart, const Canvas& canvas) {
  return std::visit(Overloaded{[&](const Plot& plot) { return draw_plot(plot, canvas); },
                               [&](const Bars& bars) { return draw_bars(bars, canvas); }},
                    chart);
}

double natural_height(const Chart& chart) {
  const auto* bars = std::get_if<Bars>(&chart);
  if (bars == nullptr) return Canvas().height;
  return (bars->parts.size() > 4 ? 7 : 5.5) * kRow + std::min(kBarRow * real(std::ssize(bars->bars)), 320.0);
}

}  // namespace meshplan::chart
