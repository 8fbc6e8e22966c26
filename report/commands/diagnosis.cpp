#include "report/commands/diagnosis.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "planner/job/job_edit.hpp"
#include "report/charts/activity_chart.hpp"
#include "report/commands/json_value.hpp"
#include "report/commands/page.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

std::vector<Row> measured_rows(const Diagnosis& diagnosis) {
  const JobEvidence& evidence = diagnosis.evidence;
  const Prediction* predicted = diagnosis.expected ? &diagnosis.expected->prediction() : nullptr;
  const StepTime time = predicted != nullptr ? predicted->time : StepTime();
  const MemoryUse memory = predicted != nullptr ? predicted->memory : MemoryUse();
  std::vector<Row> rows{heading({"", "measured", predicted != nullptr ? "forecast" : ""})};
  const auto add = [&](const char* name, const Argument& measured, const Argument& forecast) {
    rows.push_back({{name}, {measured}, {shown_if(predicted != nullptr, forecast)}});
  };
  if (const std::optional<Seconds> step = evidence.step()) add("Step", *step, time.step);
  if (const std::optional<StepParts> parts = evidence.parts()) {
    const StepParts expected = parts_of(time);
    add("  compute", parts->compute, expected.compute);
    add("  waiting for NCCL", parts->exposed_communication, expected.exposed_communication);
    add("  idle", parts->idle, expected.idle);
  }
  if (evidence.peak_allocated) add("Peak allocated", *evidence.peak_allocated, memory.allocated());
  if (evidence.peak_reserved) add("Peak reserved", *evidence.peak_reserved, memory.reserved + memory.cached);
  return rows.size() > 1 ? rows : std::vector<Row>();
}

std::string cause_title(const Cause& cause) {
  std::string title(cause.kind == CauseKind::as_forecast ? "As forecast"
                                                         : "Cause: " + std::string(name_of(cause.kind)));
  return cause.cost ? fmt::format("{}, {} a step", title, format_duration(*cause.cost)) : title;
}

StepActivity predicted_activity(const Scenario& scenario) {
  StepActivity activity;
  const Recording recording = record_step(scenario);
  for (const Span& span : recording.timeline.stages.front().spans) {
    const Activity kind = activity_of(span.part);
    if (span.lane) {
      activity.communication.push_back({span.start, span.end});
    } else if (kind == Activity::block_pass || kind == Activity::other_kernels) {
      activity.compute.push_back({span.start, span.end});
    }
  }
  return activity;
}

}  // namespace

std::string to_text(const Diagnosis& diagnosis, Colour colour) {
  std::vector<std::string> blocks;
  if (diagnosis.expected) blocks.push_back(line(headline(diagnosis.expected->job), Tone::faint, colour));
  blocks.push_back(render(measured_rows(diagnosis), colour));
  blocks.push_back(lines(diagnosis.findings, Tone::plain, colour));
  for (const Cause& cause : diagnosis.causes) {
    blocks.push_back(line(cause_title(cause), Tone::strong, colour) + "  " +
                     line(cause.evidence, Tone::plain, colour) + "  " + line(cause.fix, Tone::good, colour));
  }
  if (!diagnosis.next.empty())
    blocks.push_back(line("Undecided", Tone::strong, colour) + "  " +
                     line(diagnosis.next, Tone::plain, colour));
  blocks.push_back(note_lines(diagnosis.evidence.notes, colour));
  std::erase(blocks, "");
  return fmt::to_string(fmt::join(blocks, "\n"));
}

std::string to_json(const Diagnosis& diagnosis) {
  const JobEvidence& evidence = diagnosis.evidence;
  const std::optional<bool> oom = evidence.oom();
  Json measured{{"step_seconds", optional_json(evidence.step(), kSecond)},
                {"peak_allocated_gib", optional_json(evidence.peak_allocated, kGiB)},
                {"peak_reserved_gib", optional_json(evidence.peak_reserved, kGiB)},
                {"oom", oom ? Json(*oom) : Json()}};
  if (const std::optional<StepParts> parts = evidence.parts()) {
    measured["time"] = {{"compute", parts->compute / kSecond},
                        {"exposed_communication", parts->exposed_communication / kSecond},
                        {"idle", parts->idle / kSecond}};
  }
  Json causes = Json::array();
  for (const Cause& cause : diagnosis.causes) {
    causes.push_back({{"cause", name_of(cause.kind)},
                      {"evidence", cause.evidence},
                      {"fix", cause.fix},
                      {"cost_seconds", optional_json(cause.cost, kSecond)}});
    if (cause.remedy) causes.back()["set"] = as_settings(cause.remedy->edits);
  }
  const std::optional<ForecastJob>& expected = diagnosis.expected;
  return dump({{"schema", kSchema},
               {"files", evidence.files},
               {"measured", measured},
               {"predicted", expected ? forecast_json(expected->job, expected->estimate.forecast) : Json()},
               {"findings", diagnosis.findings},
               {"causes", causes},
               {"undecided", diagnosis.next.empty() ? Json() : Json(diagnosis.next)},
               {"notes", evidence.notes}});
}

std::string to_html(const Diagnosis& diagnosis) {
  constexpr std::size_t kMostRanksDrawn = 8;
  Page page;
  page.element("h1", "What happened to this job");
  if (diagnosis.expected) page.element("p", headline(diagnosis.expected->job), R"( class="faint")");
  page.paragraphs(diagnosis.findings);
  for (const Cause& cause : diagnosis.causes) {
    page.element("h2", cause_title(cause));
    page.element("p", cause.evidence);
    page.element("p", cause.fix, R"( class="strong")");
  }
  if (!diagnosis.next.empty()) {
    page.element("h2", "Undecided");
    page.element("p", diagnosis.next);
  }
  page.element("h2", "Evidence");
  page.table(measured_rows(diagnosis));
  std::vector<NamedActivity> steps;
  for (const TracedRank& rank : diagnosis.evidence.traces) {
    if (steps.size() < kMostRanksDrawn)
      steps.push_back({msg::verbatim(fmt::format("Rank {}", rank.rank)), rank.last_step});
  }
  if (diagnosis.expected && !steps.empty())
    steps.insert(steps.begin(),
                 {msg::verbatim("Forecast"), predicted_activity(diagnosis.expected->prediction().scenario)});
  if (!steps.empty()) page.picture(activity_chart(steps, Page::kChartWidth));
  page.element("p", joined(diagnosis.evidence.files, msg::list_and), R"( class="faint")");
  page.paragraphs(diagnosis.evidence.notes, R"( class="warning")");
  return page.document("What happened to this job");
}

}  // namespace meshplan
