#include "report/charts/map_chart.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

using chart::Ink;

constexpr double kCellHeight = 46;
constexpr double kWidestCell = 170;
constexpr double kMapRow = 20;
// The dearest cell is this opaque, and the cheapest this faint, so that text can be read on both.
constexpr double kStrongest = 0.62;
constexpr double kFaintest = 0.06;

// A map is coloured by the first of these that any of its cells has.
enum class Measured : std::uint8_t { run_cost, token_cost, sample_time };

bool cell_fits(const SweepRow& row) { return row.planned && row.planned->forecast.prediction.fits(); }
bool is_done(const SweepRow& row) { return row.planned || !row.refusal.empty(); }

std::optional<double> figure_of(const SweepRow& row, Measured measured) {
  if (!row.planned || !cell_fits(row)) return std::nullopt;
  const Forecast& forecast = row.planned->forecast;
  if (measured == Measured::sample_time) return 1 / forecast.prediction.samples_per_second();
  const std::optional<Usd> cost = measured == Measured::run_cost
                                      ? run_cost(forecast)
                                      : cost_of_million_tokens(row.planned->job, forecast);
  return cost ? std::optional(cost->value()) : std::nullopt;
}

struct Colouring {
  explicit Colouring(const Sweep& sweep) {
    for (const Measured each : {Measured::run_cost, Measured::token_cost, Measured::sample_time}) {
      measured = each;
      for (const SweepRow& row : sweep.rows) {
        least = std::min(least, figure_of(row, each).value_or(least));
        most = std::max(most, figure_of(row, each).value_or(most));
      }
      if (most > 0) return;
    }
  }

  [[nodiscard]] double opacity(double figure) const {
    return std::lerp(kFaintest, kStrongest,
                     most > least ? std::log(figure / least) / std::log(most / least) : 0);
  }

  [[nodiscard]] Message label(double figure) const {
    if (measured == Measured::sample_time) return msg::verbatim(Seconds(figure));
    return measured == Measured::run_cost ? msg::verbatim(Usd(figure))
                                          : msg::verbatim("$" + format_number(figure));
  }

  [[nodiscard]] Message title() const {
    if (measured == Measured::sample_time) return msg::map_sample_time;
    return measured == Measured::run_cost ? msg::map_run_cost : msg::map_token_cost;
  }

  Measured measured = Measured::run_cost;
  double least = HUGE_VAL;
  double most = 0;
};

void add_cell(chart::Drawing& drawing, const SweepRow& row, int id, const Colouring& colouring,
              chart::Point from, chart::Point to) {
  const std::optional<double> figure = figure_of(row, colouring.measured);
  const double x = (from.x + to.x) / 2;
  const double y = (from.y + to.y) / 2;
  chart::Shape& box = drawing.box({from.x + 1, from.y + 1}, {to.x - 1, to.y - 1},
                                  figure ? Ink::blue : Ink::grid, figure ? colouring.opacity(*figure) : 0.5);
  if (!row.planned) {
    box.text = row.refusal;
    drawing.text({x, y}, is_done(row) ? msg::map_cannot_run() : msg::verbatim("…"), Ink::faint,
                 chart::Anchor::middle);
    return;
  }
  const auto& [name, job, forecast] = *row.planned;
  const Prediction& prediction = forecast.prediction;
  box.id = id;
  box.text = separated(msg::stacked,
                       {describe_cluster(*job.cluster), describe_briefly(job, prediction.scenario.workload),
                        figures(job, forecast), describe_fit(prediction)});
  const Message no_figure = prediction.fits() ? msg::map_no_price : msg::map_does_not_fit;
  drawing
      .text({x, y - 8}, figure ? colouring.label(*figure) : no_figure, figure ? Ink::text : Ink::faint,
            chart::Anchor::middle)
      .bold = figure == colouring.least;
  const Message memory = (prediction.tight ? msg::figure_tight : msg::verbatim)(prediction.memory.device);
  const Message time = msg::verbatim(run_time(forecast).value_or(prediction.time.step));
  drawing
      .text({x, y + 9}, prediction.fits() && !prediction.tight ? time : memory,
            figure ? Ink::text : Ink::faint, chart::Anchor::middle)
      .size = chart::kTextSize - 1;
}

}  // namespace

chart::Drawing draw_map(const Sweep& sweep, const chart::Canvas& canvas) {
  const std::vector<std::string>& down = sweep.variations.at(0).values;
  const std::vector<std::string>& across = sweep.variations.at(1).values;
  const Colouring colouring(sweep);
  chart::Drawing drawing{canvas.width};
  std::vector<chart::LegendEntry> legend;
  if (colouring.most > 0) {
    legend = {{msg::colon(colouring.title(), colouring.label(colouring.least)), Ink::blue, 2 * kFaintest},
              {colouring.label(colouring.most), Ink::blue, kStrongest},
              {msg::map_edge, Ink::vermilion}};
  }
  const double top = add_legend(drawing, canvas, legend, 6) + kMapRow + 4;
  double left = 0;
  for (const std::string& value : down)
    left = std::max(left, canvas.width_of(msg::verbatim(value)) + 2 * chart::kMargin);
  const double width =
      std::min(kWidestCell, (canvas.width - left - chart::kMargin) / real(std::ssize(across)));
  const auto corner = [&](std::size_t i, std::size_t j) {
    return chart::Point{left + width * static_cast<double>(j), top + kCellHeight * static_cast<double>(i)};
  };
  const auto at = [&](std::size_t i, std::size_t j) -> const SweepRow& {
    return sweep.rows[i * across.size() + j];
  };
  for (std::size_t j = 0; j < across.size(); ++j)
    drawing.text({corner(0, j).x + width / 2, top - 10}, msg::verbatim(across[j]), Ink::text,
                 chart::Anchor::middle);
  for (std::size_t i = 0; i < down.size(); ++i) {
    drawing.text({left - 8, corner(i, 0).y + kCellHeight / 2}, msg::verbatim(down[i]), Ink::text,
                 chart::Anchor::end);
    for (std::size_t j = 0; j < across.size(); ++j)
      add_cell(drawing, at(i, j), static_cast<int>(i * across.size() + j), colouring, corner(i, j),
               corner(i + 1, j + 1));
  }
  const auto is_edge = [](const SweepRow& a, const SweepRow& b) {
    return a.planned && b.planned && cell_fits(a) != cell_fits(b);
  };
  for (std::size_t i = 0; i < down.size(); ++i) {
    for (std::size_t j = 0; j < across.size(); ++j) {
      if (i > 0 && is_edge(at(i - 1, j), at(i, j)))
        drawing.line({corner(i, j), corner(i, j + 1)}, Ink::vermilion, 3);
      if (j > 0 && is_edge(at(i, j - 1), at(i, j)))
        drawing.line({corner(i, j), corner(i + 1, j)}, Ink::vermilion, 3);
    }
  }
  drawing.height = corner(down.size(), 0).y + chart::kMargin;
  return drawing;
}

}  // namespace meshplan
