#include "report/commands/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "planner/forecast/explain.hpp"
#include "report/commands/json.hpp"
#include "report/commands/json_value.hpp"
#include "report/commands/text.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

constexpr double kComparedShare = 0.002;

Json measured_json(const RunReport& report) {
  const Measurement& measured = report.measured;
  // A rehearsed rank sees only stand-ins for the others' work, so its loss means nothing.
  Json json{{"step_seconds", nullptr},
            {"peak_allocated_gib", nullptr},
            {"resting_gib", nullptr},
            {"losses", report.is_rehearsal() ? std::vector<double>() : measured.losses},
            {"grad_norms", report.is_rehearsal() ? std::vector<double>() : measured.grad_norms},
            {"steps", Json::array()}};
  if (measured.empty()) return json;
  for (const Seconds step : measured.steps) json["steps"].push_back(step / kSecond);
  json.update({{"step_seconds", report.parts().total() / kSecond},
               {"peak_allocated_gib", measured.peak_allocated / kGiB},
               {"resting_gib", measured.persistent / kGiB},
               {"time", parts_json(report.parts(), kSecond)}});
  if (report.order.device == DeviceKind::cuda) {
    json.update({{"peak_reserved_gib", measured.peak_reserved / kGiB},
                 {"peak_device_gib", measured.peak_device / kGiB}});
  }
  return json;
}

Json rehearsal_json(const RunReport& report) {
  Json simulated = Json::array();
  for (const TimePart part : all_of<TimePart>()) {
    if (report.is_simulated(part)) simulated.push_back(name_of(part));
  }
  return {{"rank", report.rehearsed_rank}, {"simulated_parts", simulated}};
}

bool ran_on_planned_device(const RunReport& report) {
  return report.device_title == report.job.cluster->node.gpu.title;
}

template <class Q>
Row comparison(const std::string& name, Q predicted, Q measured, std::string (*format)(Q), bool is_total) {
  const Tone tone = is_total ? Tone::strong : Tone::plain;
  const bool has_error = is_total && measured > Q();
  return {{name, tone},
          {format(predicted), tone},
          {format(measured), tone},
          {has_error ? fmt::format("{:+.1f}%", 100 * (predicted / measured - 1)) : ""}};
}

}  // namespace

Messages notes_on(const RunReport& report) {
  std::vector<std::string> notes = report.notes;
  const std::string& planned = report.job.cluster->node.gpu.title;
  if (!report.is_rehearsal()) return notes;
  if (!ran_on_planned_device(report)) {
    notes.push_back(
        fmt::format("The plan is for the {} and the rehearsal ran on this machine's {}: memory carries over, "
                    "time does not.",
                    planned, report.device_title));
  }
  if (report.order.workload.mesh().pipeline().index_of(report.rehearsed_rank) !=
      report.forecast.prediction.memory.stage) {
    notes.emplace_back("The predicted memory is that of the fullest stage, which is not this rank's.");
  }
  return notes;
}

std::vector<Row> comparison_rows(const RunReport& report) {
  const Prediction& prediction = report.forecast.prediction;
  const Measurement& measured = report.measured;
  const TimeParts parts = report.parts();
  std::vector<Row> rows{{{""}, {"predicted", Tone::faint}, {"measured", Tone::faint}, {"error", Tone::faint}},
                        comparison("Step", prediction.time.step, parts.total(), format_duration, true)};
  if (report.is_rehearsal()) {
    // Against a time on another device, the difference is not the forecast's error.
    std::string& error = rows.back().back().text;
    error = ran_on_planned_device(report) ? error + " (measured work and simulated waits)" : "another device";
  }
  for (const TimePart part : all_of<TimePart>()) {
    const Seconds predicted = report.predicted_parts()[part];
    if (std::max(predicted / prediction.time.step, parts[part] / parts.total()) < kComparedShare) continue;
    rows.push_back(
        comparison("  " + in_words(name_of(part)), predicted, parts[part], format_duration, false));
    if (report.is_simulated(part)) rows.back()[2] = {"simulated", Tone::faint};
  }
  rows.push_back(comparison("Peak allocated", prediction.memory.allocated(), measured.peak_allocated,
                            format_bytes, true));
  rows.push_back(
      comparison("Between steps", prediction.memory.persistent, measured.persistent, format_bytes, true));
  if (report.order.device == DeviceKind::cuda) {
    rows.push_back(comparison("Peak reserved", prediction.memory.reserved + prediction.memory.cached,
                              measured.peak_reserved, format_bytes, true));
    rows.push_back(comparison("On the device", prediction.memory.device + prediction.memory.cached,
                              measured.peak_device, format_bytes, true));
  }
  return rows;
}

std::string describe_run(const RunReport& report) {
  const WorkerRequest& order = report.order;
  const Count ranks = order.workload.gpus;
  const bool on_cpu = order.device == DeviceKind::cpu;
  if (report.is_rehearsal()) {
    return fmt::format("{}, rehearsing rank {} of {} on one {}.", describe_layout(order.workload),
                       report.rehearsed_rank, ranks, on_cpu ? "CPU process, not a GPU" : report.device_title);
  }
  const std::string where =
      on_cpu ? fmt::format("CPU process{}, not on GPUs", ranks > 1 ? "es" : "") : "x " + report.device_title;
  return fmt::format("{}, on {} {}.", describe_layout(order.workload), ranks, where);
}

std::string describe_progress(const RunReport& report, const Measurement& so_far) {
  const Count done = std::ssize(so_far.steps);
  const std::string loss = report.is_rehearsal() ? "" : fmt::format(" · loss {:.4f}", so_far.losses.back());
  const Count left = report.order.steps - done;
  return fmt::format("step {} of {}{} · {} a step{}", done, report.order.steps, loss,
                     format_duration(so_far.step()),
                     left > 0 ? fmt::format(" · {} left", format_duration(so_far.step() * real(left))) : "");
}

std::string to_json(const RunReport& report) {
  Json json{{"schema", kSchema},
            {"device", name_of(report.order.device)},
            {"device_title", report.device_title},
            {"transport", name_of(report.order.transport)},
            {"seed", report.order.seed},
            {"predicted", forecast_json(report.job, report.forecast)},
            {"measured", measured_json(report)},
            {"error", report.failure ? Json(*report.failure) : Json()},
            {"notes", notes_on(report)}};
  if (report.is_rehearsal()) json["rehearsal"] = rehearsal_json(report);
  return dump(json);
}

std::string to_text(const RunReport& report, Colour colour) {
  const Measurement& measured = report.measured;
  if (measured.empty()) return "";
  std::string text = line(headline(report.job), Tone::faint, colour) + "\n" +
                     line(describe_run(report), Tone::strong, colour);
  text += "\n" + render(comparison_rows(report), colour) + "\n";
  text += fmt::format("{} of {} steps ran.", measured.steps.size(), report.order.steps);
  if (!report.is_rehearsal())
    text +=
        fmt::format(" The loss went from {:.4f} to {:.4f}.", measured.losses.front(), measured.losses.back());
  text += "\n";
  for (const Messages& notes : {Messages(notes_on(report)), report.forecast.prediction.notes}) {
    for (const Message& note : notes) text += line("Note: " + note, Tone::warning, colour);
  }
  return text;
}

Recording recording_of(const RunReport& report) {
  const Group pipeline = report.order.workload.mesh().pipeline();
  Recording recording{report.order.workload.micro_batches(),
                      report.order.program,
                      {report.measured.steps.back(), std::vector<StageTimeline>(pipeline.size)}};
  for (const RankSample& sample : report.measured.last) {
    if (report.is_rehearsal() || pipeline.first(sample.rank) == 0)
      recording.timeline.stages[pipeline.index_of(sample.rank)] = sample.timeline;
  }
  return recording;
}

}  // namespace meshplan
