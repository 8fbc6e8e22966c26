#include "report/commands/export.hpp"

#include <fmt/core.h>

#include "base/documents/writing.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "planner/forecast/explain.hpp"
#include "report/commands/json_value.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {

std::string to_json(const Export& result) {
  Json files = Json::array();
  for (const LaunchFile& file : result.files) files.push_back(file.name);
  return dump({{"schema", kSchema},
               {"targets", result.targets},
               {"files", files},
               {"command", result.command},
               {"notes", result.notes},
               {"predicted", forecast_json(result.job, result.forecast)}});
}

std::string to_json(const Imported& imported) {
  return dump({{"schema", kSchema},
               {"job", Json::parse(to_json_text(imported.job))},
               {"assumed", imported.assumed},
               {"ignored", imported.ignored},
               {"missing", imported.missing}});
}

std::string to_text(const Imported& imported) {
  std::string text = to_yaml(imported.job);
  for (const auto& [title, entries] : {std::pair{"Still needed", &imported.missing},
                                       {"Assumed", &imported.assumed},
                                       {"Ignored", &imported.ignored}}) {
    if (!entries->empty()) text += fmt::format("\n# {}:\n", title);
    for (const Message& entry : *entries) text += "#   " + printable(wording(entry)) + "\n";
  }
  return text +
         "\n# `meshplan estimate` says whether this fits, and `meshplan plan --set layout=null` what would "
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
