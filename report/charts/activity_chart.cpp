#include "report/charts/activity_chart.hpp"

#include <algorithm>
#include <cmath>

#include "base/messages/common.hpp"

namespace meshplan {
namespace {

constexpr double kActivityLeft = 80;
constexpr double kActivityLane = 16;
constexpr int kActivityTicks = 5;

// A column is as dark as it is busy, since most kernels are narrower than a pixel.
void add_activity_lane(chart::Drawing& drawing, const std::vector<Interval>& intervals, Seconds end,
                       chart::Ink ink) {
  std::vector<double> busy(static_cast<std::size_t>(drawing.width - kActivityLeft - chart::kMargin));
  const double columns = real(std::ssize(busy));
  for (const Interval& interval : intervals) {
    const double from = interval.start / end * columns;
    const double to = interval.end / end * columns;
    for (auto x = static_cast<Count>(from); real(x) < std::min(to, columns); ++x)
      busy[x] += std::min(to, real(x + 1)) - std::max(from, real(x));
  }
  for (Count x = 0; x < std::ssize(busy); ++x) {
    if (busy[x] == 0) continue;
    const double left = kActivityLeft + real(x);
    drawing.box({left, drawing.height}, {left + 1, drawing.height + kActivityLane - 2}, ink,
                std::min(busy[x], 1.0));
  }
  drawing.height += kActivityLane;
}

}  // namespace

chart::Drawing activity_chart(const std::vector<NamedActivity>& steps, double width) {
  using chart::Ink;
  Seconds end = kMicrosecond;
  for (const auto& [name, activity] : steps) {
    for (const auto* lane : {&activity.compute, &activity.communication}) {
      for (const Interval& interval : *lane) end = std::max(end, interval.end);
    }
  }
  chart::Drawing drawing{width};
  drawing.height = add_legend(
      drawing, {width}, {{msg::verbatim("compute"), Ink::blue}, {msg::verbatim("NCCL"), Ink::orange}}, 0);
  for (const auto& [name, activity] : steps) {
    drawing.height += kActivityLane / 2;
    drawing.text({0, drawing.height + kActivityLane}, name);
    add_activity_lane(drawing, activity.compute, end, Ink::blue);
    add_activity_lane(drawing, activity.communication, end, Ink::orange);
  }
  for (int tick = 0; tick <= kActivityTicks; ++tick) {
    const double share = real(tick) / kActivityTicks;
    drawing.text(
        {std::lerp(kActivityLeft, width - chart::kMargin, share), drawing.height + kActivityLane / 2},
        msg::verbatim(share * end), Ink::faint,
        tick == kActivityTicks ? chart::Anchor::end : chart::Anchor::middle);
  }
  drawing.height += kActivityLane;
  return drawing;
}

}  // namespace meshplan
