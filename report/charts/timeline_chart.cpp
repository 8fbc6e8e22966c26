#include "report/charts/timeline_chart.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "report/charts/chart.hpp"
#include "report/charts/result_charts.hpp"
#include "report/charts/trace.hpp"
#include "report/format/labels.hpp"

namespace meshplan {
namespace {

constexpr double kLane = 24;
constexpr double kBand = kLane - 2;
constexpr double kColumn = 2;
constexpr double kLaneHeading = 22;
constexpr double kLaneNames = 118;
// Spans this many pixels wide are told apart by a gap, and those this wide are named.
constexpr double kPartedWidth = 5;
constexpr double kNamedWidth = 96;

// The first span that ends after a time. The spans of a lane do not overlap.
auto span_after(const std::vector<Span>& spans, Seconds time) {
  return std::ranges::partition_point(spans, [&](const Span& span) { return span.end <= time; });
}

// Each part's share of the time between two moments. A long run of spans is sampled, by a stride that no
// short cycle divides.
EnumMap<TimePart, double> time_shares(std::span<const Span> spans, Seconds from, Seconds to) {
  constexpr std::size_t kMostSummed = 52;
  constexpr std::size_t kStride = 13;
  const auto count = static_cast<std::size_t>(
      std::ranges::partition_point(spans, [&](const Span& span) { return span.start < to; }) - spans.begin());
  const std::size_t stride = count > kMostSummed ? kStride : 1;
  EnumMap<TimePart, double> shares;
  for (std::size_t i = 0; i < count; i += stride)
    shares[spans[i].part] += (std::min(spans[i].end, to) - std::max(spans[i].start, from)) / (to - from);
  return shares * std::min(static_cast<double>(stride), 1 / std::max(shares.total(), 1e-9));
}

void add_column(chart::Drawing& drawing, chart::Point top, const EnumMap<TimePart, double>& shares) {
  static const auto kLooks = [] {
    EnumMap<TimePart, chart::LegendEntry> looks;
    for (const TimePart part : all_of<TimePart>()) looks[part] = look_of(part);
    return looks;
  }();
  double sum = 0;
  for (const TimePart part : all_of<TimePart>()) {
    const double low = std::round(sum * kBand);
    const double high = std::round((sum += shares[part]) * kBand);
    if (high > low)
      drawing.box({top.x, top.y + kBand - high}, {top.x + kColumn, top.y + kBand - low}, kLooks[part].ink,
                  kLooks[part].opacity);
  }
}

// A pass is put in words. Any other action is shown as the program lists it.
Message action_label(const Action& action, const StageProgram& stage) {
  const auto* compute = std::get_if<Compute>(&action);
  if (compute == nullptr) return msg::verbatim(describe(action, stage));
  static constexpr EnumMap<Gradients, const MessageKindOf<0>*> kBackward{{&msg::part_backward, &msg::part_input_gradient, &msg::part_weight_gradient}};
  return msg::span_pass(compute->pass == Pass::forward ? msg::part_forward : *kBackward[compute->gradients],
                        compute->block, compute->micro_batch);
}

}  // namespace

double TimelineChart::Frame::x(Seconds time) const {
  return std::lerp(left, right, std::clamp((time - window.from) / (window.to - window.from), 0.0, 1.0));
}

Seconds TimelineChart::Frame::time(double x) const {
  return window.from + (window.to - window.from) * ((x - left) / (right - left));
}

void TimelineChart::add(const Message& title, std::shared_ptr<const Recording> recording) {
  const std::vector<StageTimeline>& stages = recording->timeline.stages;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    std::map<std::optional<Axis>, std::vector<Span>> by_lane;
    for (const Span& span : stages[stage].spans) {
      if (span.end <= span.start) continue;
      by_lane[span.lane].push_back(span);
      shown_[span.part] = true;
      end_ = std::max(end_, span.end);
    }
    Message heading = stages.size() > 1 ? msg::dotted(title, msg::caption_stage(stage)) : title;
    for (auto& [axis, spans] : by_lane) {
      std::ranges::sort(spans, {}, [](const Span& span) { return span.start.value(); });
      if (!heading.empty()) height_ += kLaneHeading;
      lanes_.push_back({std::exchange(heading, {}), label_of(axis), &recording->program.stages[stage],
                        std::move(spans), height_});
      height_ += kLane;
    }
  }
  recordings_.push_back(std::move(recording));
}

TimelineChart::Frame TimelineChart::add_frame(chart::Drawing& drawing, const chart::Canvas& canvas,
                                              Window window) const {
  std::vector<chart::LegendEntry> legend;
  for (const TimePart part : all_of<TimePart>()) {
    if (shown_[part]) legend.push_back(look_of(part));
  }
  const double top = add_legend(drawing, canvas, legend, 6) + kLaneHeading;
  return {kLaneNames, std::max(kLaneNames + 1, canvas.width - chart::kMargin), top, window};
}

// Where spans are too narrow to tell apart, a column is stacked by their shares of its time.
void TimelineChart::add_spans(chart::Drawing& drawing, const Lane& lane, const Frame& frame) {
  const double top = frame.top + lane.top + 1;
  for (double x = frame.left; x < frame.right;) {
    const auto span = span_after(lane.spans, frame.time(x));
    if (span == lane.spans.end() || span->start >= frame.window.to) break;
    x = std::max(x, std::floor(frame.x(span->start)));
    const double end = std::round(frame.x(span->end));
    if (end - x < kPartedWidth) {
      add_column(drawing, {x, top},
                 time_shares({span, lane.spans.end()}, frame.time(x), frame.time(x + kColumn)));
      x += kColumn;
      continue;
    }
    const chart::LegendEntry look = look_of(span->part);
    drawing.box({x, top}, {end - 1, top + kBand}, look.ink, look.opacity);
    if (end - x >= kNamedWidth && (span->lane || activity_of(span->part) == Activity::block_pass))
      drawing.text({x + 4, top + kBand / 2}, span_label(*span, *lane.stage), chart::Ink::paper).size =
          chart::kTextSize - 1;
    x = end;
  }
}

chart::Drawing TimelineChart::draw(const chart::Canvas& canvas, Window window, double top) const {
  chart::Drawing drawing{canvas.width};
  drawing.shapes.reserve(static_cast<std::size_t>(canvas.width * canvas.height / kLane));
  const Frame frame = add_frame(drawing, canvas, window);
  drawing.height = frame.top + height_ + chart::kMargin;
  const std::vector<double> ticks =
      chart::ticks_between(window.from / kSecond, window.to / kSecond, {.unit = chart::Unit::seconds},
                           (frame.right - frame.left) / 90);
  for (const double tick : ticks) {
    const double x = frame.x(Seconds(tick));
    drawing.line({{x, frame.top}, {x, frame.top + height_}}, chart::Ink::grid);
    if (x < frame.right - 24)
      drawing.text({x, frame.top - 8}, tick_label(tick, chart::Unit::seconds), chart::Ink::faint,
                   chart::Anchor::middle);
  }
  for (const Lane& lane : lanes_) {
    const double y = frame.top + lane.top;
    if (y + kLane < top || y - kLaneHeading > top + canvas.height) continue;
    if (!lane.heading.empty()) drawing.text({chart::kMargin, y - 9}, lane.heading).bold = true;
    drawing.text({frame.left - 8, y + kLane / 2}, lane.name, chart::Ink::faint, chart::Anchor::end);
    add_spans(drawing, lane, frame);
  }
  return drawing;
}

Seconds TimelineChart::time_at(const chart::Canvas& canvas, Window window, double x) const {
  chart::Drawing unused;
  return add_frame(unused, canvas, window).time(x);
}

Message TimelineChart::describe_at(const chart::Canvas& canvas, Window window, chart::Point at) const {
  chart::Drawing unused;
  const Frame frame = add_frame(unused, canvas, window);
  const auto lane = std::ranges::partition_point(
      lanes_, [&](const Lane& each) { return frame.top + each.top + kLane < at.y; });
  if (lane == lanes_.end() || at.y < frame.top + lane->top || at.x < frame.left) return {};
  const auto span = span_after(lane->spans, frame.time(at.x));
  if (span == lane->spans.end() || span->start > frame.time(at.x)) return {};
  return separated(msg::stacked, {msg::colon(label_of(span->part), span->end - span->start),
                                  span->part >= TimePart::generation
                                      ? Message()
                                      : action_label(lane->stage->actions[span->action], *lane->stage),
                                  msg::span_start(span->start)});
}

}  // namespace meshplan
