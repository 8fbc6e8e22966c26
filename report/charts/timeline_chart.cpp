#include "report/charts/timeline_chart.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "report/charts/chart.hpp"
#include "report/charts/result_charts.hpp"
#include "report/charts/trace.hpp"
#include "report/format/labels.hpp"

namespace meshplan {
namespace {

constexpr double kLane = 24;
constexpr double kCriticalLine = 3;
constexpr double kBand = kLane - kCriticalLine - 2;
constexpr double kColumn = 2;
constexpr double kLaneHeading = 22;
constexpr double kLaneNames = 118;
// Spans this many pixels wide are told apart by a gap, and those this wide are named.
constexpr double kPartedWidth = 5;
constexpr double kNamedWidth = 96;
constexpr double kNamedPassWidth = 17;
constexpr double kDigitWidth = 7;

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

// White letters are lost on the pale colours.
void add_label(chart::Drawing& drawing, chart::Point at, const Message& label,
               const chart::LegendEntry& look) {
  const bool is_dark =
      look.opacity > 0.7 &&
      (look.ink == chart::Ink::blue || look.ink == chart::Ink::vermilion || look.ink == chart::Ink::text);
  const chart::Ink solid = is_dark ? chart::Ink::paper : chart::Ink::black;
  drawing.text(at, label, look.opacity > 0.7 ? solid : chart::Ink::text).size = chart::kTextSize - 1;
}

}  // namespace

double TimelineChart::Frame::x(Seconds time) const {
  return std::lerp(left, right, std::clamp((time - window.from) / (window.to - window.from), 0.0, 1.0));
}

Seconds TimelineChart::Frame::time(double x) const {
  return window.from + (window.to - window.from) * ((x - left) / (right - left));
}

void TimelineChart::add(const Message& title, std::shared_ptr<const Recording> recording) {
  const std::size_t stages = recording->timeline.stages.size();
  for (std::size_t stage = 0; stage < stages; ++stage) {
    Message heading = stages > 1 ? msg::dotted(title, msg::caption_stage(stage)) : title;
    for (Lane& lane : lanes_of(*recording, stage)) {
      for (const Span& span : lane.spans) shown_[span.part] = true;
      end_ = std::max(end_, lane.spans.back().end);
      if (!heading.empty()) height_ += kLaneHeading;
      tracks_.push_back({std::exchange(heading, {}), std::move(lane), recording.get(), stage, height_});
      height_ += kLane;
    }
  }
  has_critical_path_ = has_critical_path_ || !recording->critical_path.empty();
  recordings_.push_back(std::move(recording));
}

TimelineChart::Frame TimelineChart::add_frame(chart::Drawing& drawing, const chart::Canvas& canvas,
                                              Window window) const {
  std::vector<chart::LegendEntry> legend;
  for (const TimePart part : all_of<TimePart>()) {
    if (shown_[part]) legend.push_back(look_of(part));
  }
  if (has_critical_path_) legend.push_back({msg::caption_critical_path, chart::Ink::text});
  const double top = add_legend(drawing, canvas, legend, 6) + kLaneHeading;
  return {kLaneNames, std::max(kLaneNames + 1, canvas.width - chart::kMargin), top, window};
}

// Where spans are too narrow to tell apart, a column is stacked by their shares of its time.
void TimelineChart::add_spans(chart::Drawing& drawing, const Track& track, const Frame& frame) {
  const Lane& lane = track.lane;
  const StageProgram& stage = track.recording->program.stages[track.stage];
  const double top = frame.top + track.top + 1;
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
    chart::LegendEntry look = look_of(span->part);
    const auto* pass = lane.of_passes ? std::get_if<Compute>(&stage.actions[span->action]) : nullptr;
    if (pass != nullptr && pass->gradients == Gradients::weight) look.opacity /= 2;
    drawing.box({x, top}, {end - 1, top + kBand}, look.ink, look.opacity);
    if (pass != nullptr &&
        end - x >= kNamedPassWidth + kDigitWidth * std::floor(std::log10(std::max(1, pass->micro_batch))))
      add_label(drawing, {x + 2, top + kBand / 2}, pass_label(*pass), look);
    if (pass == nullptr && end - x >= kNamedWidth)
      add_label(drawing, {x + 4, top + kBand / 2},
                span->lane || activity_of(span->part) == Activity::block_pass ? span_label(*span, stage)
                                                                              : look.name,
                look);
    x = end;
  }
}

void TimelineChart::add_critical_path(chart::Drawing& drawing, const Track& track, const Frame& frame) {
  const std::vector<Span>& pieces = track.lane.critical;
  const double top = frame.top + track.top + 1 + kBand;
  for (double x = frame.left; x < frame.right;) {
    const auto piece = span_after(pieces, frame.time(x));
    if (piece == pieces.end() || piece->start >= frame.window.to) break;
    x = std::max(x, std::floor(frame.x(piece->start)));
    const double end = std::max(x + 1, std::round(frame.x(piece->end)));
    // Where the pieces are narrower than a pixel, the line is as strong as their share of its time.
    drawing.box({x, top}, {end, top + kCriticalLine}, chart::Ink::text,
                std::min(1.0, time_shares({piece, pieces.end()}, frame.time(x), frame.time(end)).total()));
    x = end;
  }
}

chart::Drawing TimelineChart::draw(const chart::Canvas& canvas, Window window, double top,
                                   std::optional<Pick> picked) const {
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
  for (const Track& track : tracks_) {
    const double y = frame.top + track.top;
    if (y + kLane < top || y - kLaneHeading > top + canvas.height) continue;
    if (!track.heading.empty()) drawing.text({chart::kMargin, y - 9}, track.heading).bold = true;
    drawing.text({frame.left - 8, y + kBand / 2}, track.lane.name, chart::Ink::faint, chart::Anchor::end);
    add_spans(drawing, track, frame);
    add_critical_path(drawing, track, frame);
  }
  if (picked && span_of(*picked).end > window.from && span_of(*picked).start < window.to) {
    const double left = frame.x(span_of(*picked).start) - 1;
    const double right = frame.x(span_of(*picked).end) + 1;
    const double y = frame.top + tracks_[picked->track].top;
    drawing.box({left, frame.top}, {right, frame.top + height_}, chart::Ink::text, 0.1);
    drawing.line({{left, y}, {right, y}, {right, y + kBand + 2}, {left, y + kBand + 2}, {left, y}},
                 chart::Ink::text, 2);
  }
  return drawing;
}

Seconds TimelineChart::time_at(const chart::Canvas& canvas, Window window, double x) const {
  chart::Drawing unused;
  return add_frame(unused, canvas, window).time(x);
}

std::optional<TimelineChart::Pick> TimelineChart::pick_at(const chart::Canvas& canvas, Window window,
                                                          chart::Point at) const {
  chart::Drawing unused;
  const Frame frame = add_frame(unused, canvas, window);
  const auto track = std::ranges::partition_point(
      tracks_, [&](const Track& each) { return frame.top + each.top + kLane < at.y; });
  if (track == tracks_.end() || at.y < frame.top + track->top || at.x < frame.left) return {};
  const std::vector<Span>& spans = track->lane.spans;
  const auto span = span_after(spans, frame.time(at.x));
  if (span == spans.end() || span->start > frame.time(at.x + 1)) return {};
  return Pick{static_cast<std::size_t>(track - tracks_.begin()),
              static_cast<std::size_t>(span - spans.begin())};
}

TimelineChart::Pick TimelineChart::along(Pick from, int spans) const {
  const Count last = std::ssize(tracks_[from.track].lane.spans) - 1;
  return {from.track,
          static_cast<std::size_t>(std::clamp<Count>(static_cast<Count>(from.span) + spans, 0, last))};
}

TimelineChart::Pick TimelineChart::across(Pick from, int tracks) const {
  const auto track = static_cast<std::size_t>(
      std::clamp<Count>(static_cast<Count>(from.track) + tracks, 0, std::ssize(tracks_) - 1));
  const std::vector<Span>& spans = tracks_[track].lane.spans;
  return along({track, static_cast<std::size_t>(span_after(spans, span_of(from).start) - spans.begin())}, 0);
}

double TimelineChart::y_of(const chart::Canvas& canvas, Pick pick) const {
  chart::Drawing unused;
  return add_frame(unused, canvas, whole()).top + tracks_[pick.track].top + kBand / 2;
}

Messages TimelineChart::describe(Pick pick) const {
  const Track& track = tracks_[pick.track];
  return describe_span(*track.recording, track.stage, track.lane, span_of(pick));
}

}  // namespace meshplan
