#include "report/commands/export.hpp"

#include <fmt/core.h>

#include "base/documents/writing.hpp"
#include "base/messages/common.hpp"
#include "base/messages/export.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "planner/forecast/explain.hpp"
#include "report/commands/dry_run.hpp"
#include "report/commands/json_value.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

Json export_json(const Export& result) {
  Json files = Json::array();
  for (const LaunchFile& file : result.files) files.push_back(file.name);
  return {{"schema", kSchema},     {"targets", result.targets},
          {"files", files},        {"command", result.command},
          {"notes", result.notes}, {"predicted", forecast_json(result.job, result.forecast)}};
}

Message title_of(CheckedFigure what) {
  const EnumMap<CheckedFigure, Message> titles{
      {msg::check_row_allocated, msg::check_row_reserved, msg::check_row_step, msg::check_row_batch,
       msg::verbatim(Collective::all_reduce), msg::verbatim(Collective::all_gather),
       msg::verbatim(Collective::reduce_scatter)}};
  return titles[what];
}

Message figure_of(CheckedFigure what, double figure) {
  if (what == CheckedFigure::batch) return msg::verbatim(static_cast<Count>(figure));
  return what == CheckedFigure::step ? msg::verbatim(figure * kSecond) : msg::verbatim(figure * kGiB);
}

}  // namespace

std::string to_json(const Export& result) { return dump(export_json(result)); }

std::string to_json(const Export& result, const Conformance& check) {
  Json json = export_json(result);
  json["check"] = Json::parse(to_json(check.run));
  for (const CheckRow& row : check.rows) {
    json["conformance"][std::string(name_of(row.what))] = {
        {"forecast", row.forecast}, {"dry_run", row.result}, {"differs", row.differs}};
  }
  return dump(json);
}

std::string to_text(const Conformance& check, Colour colour) {
  std::vector<Row> rows{
      {{Message()}, {msg::check_column_forecast, Tone::faint}, {msg::check_column_result, Tone::faint}}};
  Messages differing;
  for (const auto& [what, forecast, result, differs] : check.rows) {
    rows.push_back({{title_of(what)},
                    {figure_of(what, forecast)},
                    {figure_of(what, result), differs ? Tone::warning : Tone::plain}});
    if (differs) differing.push_back(title_of(what));
  }
  const Message data = check.has_own_data ? msg::check_own_data : msg::check_made_up_data;
  const std::string text =
      "\n" + line(msg::check_heading(check.run.cluster.node.gpu.title, data), Tone::strong, colour) +
      render(rows, colour);
  if (!check.run.fits())
    return text + line(msg::check_runs_out, Tone::bad, colour) +
           line(verdict_of(check.run), Tone::plain, colour);
  if (differing.empty()) return text + line(msg::check_agrees, Tone::good, colour);
  const CheckRow& allocated = check.rows.front();
  const bool may_be_short = check.has_own_data && allocated.differs && allocated.result < allocated.forecast;
  return text + line(msg::check_differs(joined(differing, msg::list_and)), Tone::warning, colour) +
         (may_be_short ? line(msg::check_short_batches, Tone::plain, colour) : "");
}

std::string to_json(const Imported& imported) {
  Messages unread = imported.not_understood;
  unread.insert(unread.end(), imported.ignored.begin(), imported.ignored.end());
  return dump({{"schema", kSchema},
               {"job", Json::parse(to_json_text(imported.job))},
               {"tool", imported.tool.empty() ? Json() : Json(imported.tool)},
               {"assumed", imported.assumed},
               {"not_understood", imported.not_understood},
               {"ignored", unread},
               {"missing", imported.missing}});
}

std::string to_text(const Imported& imported) {
  const auto comments = [](std::string_view title, const Messages& entries) {
    std::string text = entries.empty() ? "" : fmt::format("# {}:\n", title);
    for (const Message& entry : entries) text += "#   " + printable(wording(entry)) + "\n";
    return text.empty() ? text : text + "\n";
  };
  return comments("Not understood, though it may bear on memory or time", imported.not_understood) +
         comments("Still needed", imported.missing) + to_yaml(imported.job) + "\n" +
         comments("Assumed", imported.assumed) + comments("Ignored", imported.ignored) +
         "# `meshplan estimate` says whether this fits, and `meshplan plan --set layout=null` what would "
         "be better.\n";
}

std::string describe_export(const Export& result) {
  const Prediction& prediction = result.forecast.prediction;
  return fmt::format("{}: {} a step and {} a {} predicted{}",
                     wording(describe_layout(prediction.scenario.workload)),
                     format_duration(prediction.time.step), format_bytes(prediction.memory.device),
                     prediction.scenario.cluster->node.gpu.is_cpu ? "process" : "GPU",
                     prediction.tight ? ", a tight fit" : "");
}

std::string to_text(const Export& result, Colour colour) {
  std::string text = line(headline(result.job), Tone::faint, colour);
  text += line(describe_export(result), Tone::strong, colour) + "\n";
  for (const LaunchFile& file : result.files) text += line("Wrote " + file.name, Tone::plain, colour);
  if (!result.notes.empty()) text += "\n";
  return text + note_lines(result.notes, colour) + "\nStart it with:\n" +
         line("  " + result.command, Tone::strong, colour);
}

}  // namespace meshplan
