#include "report/commands/calibration.hpp"

#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "report/charts/chart.hpp"
#include "report/commands/json_value.hpp"
#include "report/format/labels.hpp"

namespace meshplan {
namespace {

constexpr std::size_t kMostShown = 12;
constexpr std::size_t kWorstShown = 5;

std::string error_text(std::optional<double> share) {
  return share ? fmt::format("{:.1f}%", 100 * *share) : "-";
}

std::string left_out_text(const Messages& left_out, Colour colour, const std::string& lead = "Left out: ") {
  std::string text;
  for (std::size_t i = 0; i < std::min(left_out.size(), kMostShown); ++i)
    text += line(lead + wording(left_out[i]), Tone::warning, colour);
  if (left_out.size() > kMostShown)
    text += fmt::format("And {} more, which --json lists.\n", left_out.size() - kMostShown);
  return text.empty() ? "" : "\n" + text;
}

std::string faults_text(const Calibration& calibration, Colour colour) {
  if (calibration.faults.empty()) return "";
  return left_out_text(calibration.faults, colour, "Likely a fault: ") +
         line(
             calibration.fits_faults
                 ? "The profile was fitted to that too, so its forecasts assume that the fault stays."
                 : "The profile was not fitted to that. If the machine really is so slow, give --fit-faults.",
             Tone::plain, colour);
}

Json study_json(const StudyScore& study) {
  Json json{{"runs", study.runs}, {"refused", study.refused}};
  for (const Measure measure : all_of<Measure>()) {
    const std::optional<double> error = study.errors[measure];
    json[std::string(name_of(measure))] = error ? Json(100 * *error) : Json();
  }
  return json;
}

Json figures_json(const RunFigures& figures) {
  Json json = Json::object();
  if (figures.step) json["step_seconds"] = *figures.step / kSecond;
  if (figures.allocated) json["peak_allocated_gib"] = *figures.allocated / kGiB;
  if (figures.reserved) json["peak_reserved_gib"] = *figures.reserved / kGiB;
  if (figures.device) json["peak_device_gib"] = *figures.device / kGiB;
  if (figures.oom) json["oom"] = *figures.oom;
  return json;
}

Row study_row(const StudyScore& study, const std::string& name, Tone tone) {
  Row row = row_of(tone, {name, study.runs, study.refused});
  for (const std::optional<double> error : study.errors.values) row.emplace_back(error_text(error), tone);
  return row;
}

std::string worst_text(const Score& score, Colour colour) {
  std::multimap<double, Row, std::greater<>> worst;
  for (const auto& [run, predicted] : score.comparisons) {
    if (!predicted || !predicted->step || !run.measured.step) continue;
    const double ratio = *predicted->step / *run.measured.step;
    const std::string error = fmt::format("{:+.0f}%", 100 * (ratio - 1));
    worst.emplace(std::abs(std::log(ratio)),
                  row_of(Tone::plain, {run.name, *predicted->step, *run.measured.step, error}));
  }
  std::vector<Row> rows{heading({"furthest off", "predicted", "measured", "error"})};
  for (auto each = worst.begin(); each != worst.end() && rows.size() <= kWorstShown; ++each)
    rows.push_back(each->second);
  return worst.empty() ? "" : "\n" + render(rows, colour);
}

// `figure` gives what the chart shows of a forecast and of a measurement.
template <class Figure>
chart::Plot scatter(const Score& score, std::string_view title, chart::Unit unit, Figure figure) {
  const auto axis = [&](const Message& name) {
    return chart::Scale{unit == chart::Unit::seconds ? name : msg::comma(name, "GiB"), unit, true};
  };
  chart::Plot plot{msg::verbatim(title), axis(msg::caption_measured), axis(msg::caption_predicted)};
  std::map<std::string, std::vector<chart::Mark>> by_framework;
  double low = HUGE_VAL;
  double high = 0;
  for (const auto& [run, predicted] : score.comparisons) {
    if (!predicted || !run.scenario) continue;
    std::vector<chart::Mark>& marks = by_framework[run.scenario->workload.framework->name];
    const auto forecast = figure(*predicted, run.measured);
    const auto seen = figure(run.measured, run.measured);
    if (!forecast || !seen) continue;
    marks.push_back({.x = *seen, .y = *forecast, .tip = msg::verbatim(run.name)});
    low = std::min({low, *seen, *forecast});
    high = std::max({high, *seen, *forecast});
  }
  if (high == 0) return plot;
  int index = 0;
  for (const auto& [name, marks] : by_framework) {
    if (!marks.empty())
      plot.series.push_back(
          {msg::verbatim(name), chart::Series::Style::points, chart::series_ink(index), marks, index});
    ++index;
  }
  // The line of perfect forecasts runs a little past the points.
  constexpr double kOverhang = 1.2;
  const std::vector<chart::Mark> ends{{low / kOverhang, low / kOverhang},
                                      {high * kOverhang, high * kOverhang}};
  plot.series.push_back({Message(), chart::Series::Style::guide, chart::Ink::faint, ends});
  return plot;
}

}  // namespace

std::string to_json(const Calibration& calibration, const SavedProfile& saved) {
  Json json{{"schema", kSchema},
            {"profile", saved.path.string()},
            {"kept", saved.kept ? Json(saved.kept->string()) : Json()},
            {"hardware", calibration.provenance.hardware},
            {"constants", Json::object()},
            {"errors", Json::object()},
            {"left_out", calibration.left_out},
            {"faults", calibration.faults}};
  for (const ConstantChange& change : calibration.changes) {
    json["constants"][std::string(name_of(change.constant))] = {
        {"before", change.before}, {"after", change.after}, {"at_bound", change.at_bound}};
  }
  for (const EvidenceError& error : calibration.errors) {
    json["errors"][std::string(name_of(error.kind))] = {
        {"points", error.points},
        {"before", 100 * error.before},
        {"fitted", 100 * error.fitted},
        {"held_out", error.held_out ? Json(100 * *error.held_out) : Json()}};
  }
  return dump(json);
}

std::string to_text(const Calibration& calibration, const SavedProfile& saved, Colour colour) {
  const Provenance& provenance = calibration.provenance;
  std::string text =
      line(fmt::format("{}, starting from {}", provenance.hardware, provenance.base), Tone::faint, colour);
  if (calibration.node.gpu.is_cpu) text += "These are CPU processes, not GPUs.\n";
  std::vector<Row> constants{heading({"constant", "before", "after", ""})};
  for (const ConstantChange& change : calibration.changes) {
    constants.push_back({{change.constant},
                         {format_number(change.before)},
                         {format_number(change.after), Tone::strong},
                         {change.at_bound ? "at its bound" : "", Tone::warning}});
  }
  std::vector<Row> errors{
      heading({"median error", "points", "before", "after", "after, on points left out"})};
  for (const EvidenceError& error : calibration.errors) {
    errors.push_back({{label_of(error.kind)},
                      {error.points},
                      {error_text(error.before)},
                      {error_text(error.fitted)},
                      {error_text(error.held_out), Tone::strong}});
  }
  if (!calibration.errors.empty() || !calibration.changes.empty())
    text += "\n" + render(constants, colour) + "\n" + render(errors, colour);
  text += left_out_text(calibration.left_out, colour) + faults_text(calibration, colour) + "\n";
  if (saved.kept)
    text +=
        line(fmt::format("The profile that was there is now {}.", saved.kept->string()), Tone::plain, colour);
  return text +
         line(fmt::format("Wrote {}. Name it as a job's cluster.node, or with --node.", saved.path.string()),
              Tone::strong, colour);
}

std::string to_json(const Score& score, const Messages& left_out) {
  Json json{{"schema", kSchema},
            {"score", study_json(score.overall)},
            {"studies", Json::object()},
            {"runs", Json::array()},
            {"left_out", left_out}};
  for (const StudyScore& study : score.studies) json["studies"][study.name] = study_json(study);
  for (const auto& [run, predicted] : score.comparisons) {
    json["runs"].push_back({{"id", run.name},
                            {"study", run.study},
                            {"measured", figures_json(run.measured)},
                            {"predicted", predicted ? figures_json(*predicted) : Json()}});
  }
  return dump(json);
}

std::string to_text(const Score& score, const Messages& left_out, Colour colour) {
  std::vector<Row> rows{
      heading({"study", "runs", "refused", "time", "memory", "regret", "missed OOM", "false OOM"})};
  for (const StudyScore& study : score.studies) rows.push_back(study_row(study, study.name, Tone::plain));
  if (score.studies.size() > 1) rows.push_back(study_row(score.overall, "all", Tone::strong));
  return render(rows, colour) + worst_text(score, colour) + left_out_text(left_out, colour);
}

std::string to_svg(const Score& score) {
  const auto step = [](const RunFigures& figures, const RunFigures&) {
    return figures.step ? std::optional(*figures.step / kSecond) : std::nullopt;
  };
  const auto memory = [](const RunFigures& figures, const RunFigures& measured) {
    const std::optional<Bytes> bytes = measured.allocated ? figures.allocated : figures.reserved;
    return bytes ? std::optional(*bytes / kGiB) : std::nullopt;
  };
  chart::Drawing drawing;
  for (const chart::Plot& plot : {scatter(score, "Step time", chart::Unit::seconds, step),
                                  scatter(score, "Peak memory", chart::Unit::number, memory)}) {
    if (!plot.series.empty() || drawing.width == 0) drawing.place(draw(plot, {460, 480}), {drawing.width, 0});
  }
  return to_svg(drawing);
}

}  // namespace meshplan
