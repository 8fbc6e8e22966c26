#include "report/commands/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/messages/run.hpp"
#include "base/wording.hpp"
#include "planner/forecast/explain.hpp"
#include "report/commands/json_value.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

// A part below this share of both steps is left out of the table.
constexpr double kComparedShare = 0.002;

CheckpointSample median_save(std::vector<CheckpointSample> saves) {
  std::ranges::sort(saves, {}, &CheckpointSample::time);
  return saves[saves.size() / 2];
}

Json checkpoints_json(const RunReport& report) {
  Json json = Json::object();
  if (!report.saves.empty()) {
    const auto [size, time, pause] = median_save(report.saves);
    json.update({{"checkpoint_gib", size / kGiB},
                 {"save_seconds", time / kSecond},
                 {"save_pause_seconds", pause / kSecond}});
  }
  if (report.loaded)
    json.update(
        {{"restart_seconds", report.restart / kSecond}, {"load_seconds", report.loaded->time / kSecond}});
  return json;
}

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
  json.update(checkpoints_json(report));
  if (report.request.device == DeviceKind::cuda) {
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
Row total_row(const Message& name, Q predicted, Q measured) {
  Row row = row_of(Tone::strong, {name, predicted, measured});
  row.emplace_back(measured > Q() ? fmt::format("{:+.1f}%", 100 * (predicted / measured - 1)) : "");
  return row;
}

}  // namespace

Messages notes_on(const RunReport& report) {
  Messages notes = report.notes;
  if (!report.is_rehearsal()) return notes;
  if (!ran_on_planned_device(report))
    notes.push_back(msg::ran_on_other_device(report.job.cluster->node.gpu.title, report.device_title));
  const Count stage = report.request.workload.mesh().pipeline().index_of(report.rehearsed_rank);
  if (stage != report.forecast.prediction.memory.stage) notes.push_back(msg::ran_other_stage());
  return notes;
}

std::vector<Row> comparison_rows(const RunReport& report) {
  const Seconds step = report.forecast.prediction.time.step;
  const MemoryUse& memory = report.forecast.prediction.memory;
  const Measurement& measured = report.measured;
  const TimeParts parts = report.parts();
  std::vector<Row> rows{heading({"", msg::caption_predicted, msg::caption_measured, msg::caption_error}),
                        total_row(msg::title_step, step, parts.total())};
  if (report.is_rehearsal()) {
    // Against a time on another device, the difference is not the forecast's error.
    Message& error = rows.back().back().text;
    error = ran_on_planned_device(report) ? msg::cell_partly_simulated(error) : msg::cell_another_device();
  }
  for (const TimePart part : all_of<TimePart>()) {
    const Seconds predicted = report.predicted_parts()[part];
    if (std::max(predicted / step, parts[part] / parts.total()) < kComparedShare) continue;
    rows.push_back(row_of(Tone::plain, {msg::indented(label_of(part)), predicted, parts[part], ""}));
    if (report.is_simulated(part)) rows.back()[2] = {msg::cell_simulated, Tone::faint};
  }
  rows.push_back(total_row(msg::title_peak_allocated, memory.allocated(), measured.peak_allocated));
  rows.push_back(total_row(msg::title_between_steps, memory.persistent, measured.persistent));
  if (report.request.device == DeviceKind::cuda) {
    rows.push_back(
        total_row(msg::title_peak_reserved, memory.reserved + memory.cached, measured.peak_reserved));
    rows.push_back(total_row(msg::title_on_device, memory.device + memory.cached, measured.peak_device));
  }
  return rows;
}

Message describe_run(const RunReport& report) {
  const Message layout = describe_layout(report.request.workload);
  const Count ranks = report.request.workload.gpus;
  const bool on_cpu = report.request.device == DeviceKind::cpu;
  if (report.is_rehearsal()) {
    return msg::ran_rehearsal(layout, report.rehearsed_rank, ranks,
                              on_cpu ? msg::ran_rehearsal_cpu() : msg::verbatim(report.device_title));
  }
  if (!on_cpu) return msg::ran_on_gpus(layout, ranks, report.device_title);
  return (ranks > 1 ? msg::ran_on_cpu_processes : msg::ran_on_cpu_process)(layout, ranks);
}

Message describe_progress(const RunReport& report, const Measurement& so_far) {
  const Count done = report.request.checkpoints.resumed_from + std::ssize(so_far.steps);
  const Count left = report.request.steps - done;
  return separated(msg::dotted,
                   {msg::ran_steps(done, report.request.steps),
                    report.is_rehearsal() ? Message() : msg::ran_loss(with_decimals(so_far.losses.back(), 4)),
                    msg::figure_step(so_far.step()),
                    left > 0 ? msg::ran_time_left(so_far.step() * real(left)) : Message()});
}

std::string to_json(const RunReport& report) {
  Json json{{"schema", kSchema},
            {"device", name_of(report.request.device)},
            {"device_title", report.device_title},
            {"transport", name_of(report.request.transport)},
            {"seed", report.request.seed},
            {"resumed_from", report.request.checkpoints.resumed_from},
            {"predicted", forecast_json(report.job, report.forecast)},
            {"measured", measured_json(report)},
            {"error", report.failure ? Json(*report.failure) : Json()},
            {"notes", notes_on(report)}};
  for (const auto& [name, fault, rate] : report.kernels) {
    json["kernels"][name] = {{"used", fault.empty()}};
    if (rate > ByteRate()) json["kernels"][name]["gb_s"] = rate / kGBPerSecond;
  }
  if (report.is_rehearsal()) json["rehearsal"] = rehearsal_json(report);
  return dump(json);
}

std::string to_text(const RunReport& report, Colour colour) {
  const Measurement& measured = report.measured;
  const Count resumed_from = report.request.checkpoints.resumed_from;
  if (measured.empty()) return resumed_from >= report.request.steps ? note_lines(report.notes, colour) : "";
  std::string text = line(headline(report.job), Tone::faint, colour) + "\n" +
                     line(describe_run(report), Tone::strong, colour);
  text += "\n" + render(comparison_rows(report), colour) + "\n";
  text += fmt::format("{} of {} steps ran.", measured.steps.size(), report.request.steps - resumed_from);
  if (!report.is_rehearsal())
    text +=
        fmt::format(" The loss went from {:.4f} to {:.4f}.", measured.losses.front(), measured.losses.back());
  if (report.loaded) text += " " + wording(msg::checkpoint_resumed(resumed_from, report.restart));
  if (!report.saves.empty()) {
    const auto [size, time, pause] = median_save(report.saves);
    text += "\n" + wording(msg::checkpoint_saved(size, time, pause));
  }
  return text + "\n" + note_lines(notes_on(report), colour) +
         note_lines(report.forecast.prediction.notes, colour);
}

Recording recording_of(const RunReport& report) {
  const Group pipeline = report.request.workload.mesh().pipeline();
  Recording recording{report.request.workload.micro_batches(),
                      report.request.program,
                      {report.measured.steps.back(), std::vector<StageTimeline>(pipeline.size)}};
  for (const RankSample& sample : report.measured.last) {
    if (report.is_rehearsal() || pipeline.first(sample.rank) == 0)
      recording.timeline.stages[pipeline.index_of(sample.rank)] = sample.timeline;
  }
  return recording;
}

}  // namespace meshplan
