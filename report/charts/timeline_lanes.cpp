#include "report/charts/timeline_lanes.hpp"

#include <algorithm>
#include <map>

#include "report/charts/trace.hpp"
#include "report/format/labels.hpp"

namespace meshplan {
namespace {

std::vector<Span> passes_of(const StageProgram& stage, const StageTimeline& timeline) {
  std::vector<Span> passes;
  const Compute* last = nullptr;
  for (const Span& span : timeline.spans) {
    const auto* compute = std::get_if<Compute>(&stage.actions[span.action]);
    if (span.lane || compute == nullptr || span.part >= TimePart::generation || span.end <= span.start)
      continue;
    const bool goes_on = last != nullptr && last->pass == compute->pass &&
                         last->gradients == compute->gradients && last->micro_batch == compute->micro_batch &&
                         std::abs(last->block - compute->block) <= 1;
    const TimePart part = compute->pass == Pass::forward ? TimePart::forward : TimePart::backward;
    if (!goes_on) passes.push_back({.part = part, .action = span.action, .start = span.start});
    passes.back().end = span.end;
    last = compute;
  }
  return passes;
}

// While compute waits for a transfer, it is the transfer that holds up the step.
Lane& lane_in_charge(std::map<std::optional<Axis>, Lane>& lanes, const Span& span) {
  const Seconds middle = (span.start + span.end) / 2;
  for (auto& [axis, lane] : lanes) {
    if (!axis || exposed_as(*axis) != span.part) continue;
    const auto under_way = span_after(lane.spans, middle);
    if (under_way != lane.spans.end() && under_way->start <= middle) return lane;
  }
  return lanes[std::nullopt];
}

void mark_critical(std::map<std::optional<Axis>, Lane>& lanes, const PathPiece& piece) {
  const std::vector<Span>& compute = lanes[std::nullopt].spans;
  for (auto span = span_after(compute, piece.start); span != compute.end() && span->start < piece.end;
       ++span) {
    std::vector<Span>& critical = lane_in_charge(lanes, *span).critical;
    const Seconds start = std::max(span->start, piece.start);
    if (critical.empty() || critical.back().end < start) critical.push_back({.start = start});
    critical.back().end = std::min(span->end, piece.end);
  }
}

Message describe_transfer(const StageProgram& stage, const Span& span) {
  const auto* start = std::get_if<Start>(&stage.actions[span.action]);
  if (start == nullptr) return {};
  for (const CommOp& comm : stage.transfers[start->transfer].comms) {
    if (comm.axis == span.lane) return msg::colon(comm.collective, comm.bytes);
  }
  return {};
}

}  // namespace

std::vector<Span>::const_iterator span_after(const std::vector<Span>& spans, Seconds time) {
  return std::ranges::partition_point(spans, [&](const Span& span) { return span.end <= time; });
}

std::vector<Lane> lanes_of(const Recording& recording, std::size_t stage) {
  const StageTimeline& timeline = recording.timeline.stages[stage];
  std::map<std::optional<Axis>, Lane> by_axis;
  for (const Span& span : timeline.spans) {
    if (span.end > span.start) by_axis[span.lane].spans.push_back(span);
  }
  for (auto& [axis, lane] : by_axis) {
    lane.name = label_of(axis);
    std::ranges::sort(lane.spans, {}, [](const Span& span) { return span.start.value(); });
  }
  for (const PathPiece& piece : recording.critical_path) {
    if (piece.stage == stage) mark_critical(by_axis, piece);
  }
  std::vector<Lane> lanes{{msg::lane_passes, true, passes_of(recording.program.stages[stage], timeline)}};
  for (auto& [axis, lane] : by_axis) lanes.push_back(std::move(lane));
  std::erase_if(lanes, [](const Lane& lane) { return lane.spans.empty(); });
  return lanes;
}

Message pass_label(const Compute& compute) {
  constexpr EnumMap<Gradients, char> kBackward{{'B', 'I', 'W'}};
  return msg::verbatim((compute.pass == Pass::forward ? 'F' : kBackward[compute.gradients]) +
                       std::to_string(compute.micro_batch));
}

Messages describe_span(const Recording& recording, std::size_t stage, const Lane& lane, const Span& span) {
  const StageProgram& program = recording.program.stages[stage];
  const Seconds length = span.end - span.start;
  Messages lines{
      msg::colon(label_of(span.part), msg::span_share(length, Percent{length / recording.timeline.step}))};
  if (span.part < TimePart::generation) {
    const Message action = action_label(program, span.action);
    lines.push_back(lane.of_passes ? msg::span_begins_with(action) : action);
  }
  lines.insert(lines.end(), {describe_transfer(program, span), msg::span_start(span.start)});
  if (stage < recording.memory.size() && !span.lane && !lane.of_passes)
    lines.push_back(msg::span_holds(recording.memory[stage].during[span.action].total()));
  const auto critical = span_after(lane.critical, span.start);
  if (critical != lane.critical.end() && critical->start < span.end) lines.push_back(msg::span_is_critical);
  std::erase_if(lines, [](const Message& line) { return line.empty(); });
  return lines;
}

}  // namespace meshplan
