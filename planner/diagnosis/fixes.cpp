#include "planner/diagnosis/fixes.hpp"

#include <set>

#include "base/messages/common.hpp"
#include "base/messages/explain.hpp"
#include "base/text.hpp"
#include "planner/export/export.hpp"

namespace meshplan {
namespace {

// More changed lines than this are better told by the job's keys.
constexpr std::size_t kMostChangedLines = 4;

std::vector<std::string> config_lines(const Job& job, const std::string& tool) {
  std::vector<std::string> lines;
  const Export exported =
      render_export(job, {.targets = {tool}, .even_if_too_large = true, .is_exact = true});
  for (const LaunchFile& file : exported.files) {
    if (file.path.extension() == ".py" || file.path.extension() == ".txt") continue;
    for (const std::string& whole : split(file.text, '\n')) {
      const std::string_view line = trim(std::string_view(whole).substr(0, whole.find('#')));
      // The launcher repeats the config in variables, and checkpoints follow the speed.
      if (line.starts_with("export ") || line.find("save") != std::string_view::npos) continue;
      if (const std::size_t last = line.find_last_not_of(", \\"); last != std::string_view::npos)
        lines.emplace_back(line.substr(0, last + 1));
    }
  }
  return lines;
}

// They are the lines by which the two jobs' exports differ, or none where the tool cannot say the job.
std::vector<std::string> changed_lines(const Job& job, const std::string& tool, const JobEdits& edits) try {
  const std::vector<std::string> before = config_lines(job, tool);
  std::set<std::string> known(before.begin(), before.end());
  std::vector<std::string> changed = config_lines(edited(job, edits), tool);
  std::erase_if(changed, [&](const std::string& line) { return !known.insert(line).second; });
  return changed;
} catch (const Error&) {
  return {};
}

std::vector<std::string> settings_of(const ForecastJob& expected, const JobEdits& edits) {
  if (expected.tool.empty()) return as_settings(edits);
  std::vector<std::string> changed = changed_lines(expected.job, expected.tool, edits);
  // The version of the tool that is exported to may always fuse the loss, where the user's did not.
  if (changed.empty())
    changed = changed_lines(edited(expected.job, {{"training.fused_loss", kOpen}}), expected.tool, edits);
  return changed.empty() || changed.size() > kMostChangedLines ? as_settings(edits) : changed;
}

}  // namespace

std::optional<Forecast> forecast_with(const Job& job, const JobEdits& edits) {
  try {
    const Job changed = edited(job, edits);
    return forecast(changed, plain_scenario(changed));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Message describe_fix(const ForecastJob& expected, const Remedy& remedy) {
  const Prediction& after = remedy.forecast.prediction;
  const double ratio = after.time.step / expected.prediction().time.step;
  const Message speed =
      ratio > 1 ? msg::fix_slower(Percent{ratio - 1}) : msg::fix_faster(Percent{1 / ratio - 1});
  return msg::fix_forecast(remedy.change, joined(settings_of(expected, remedy.edits), msg::comma),
                           after.memory.device, after.scenario.cluster->node.gpu.memory, speed);
}

Message describe_origin(const Origin& origin) {
  return origin.line > 0 ? msg::explain_line(origin.file, std::to_string(origin.line))
                         : msg::verbatim(origin.file);
}

}  // namespace meshplan
