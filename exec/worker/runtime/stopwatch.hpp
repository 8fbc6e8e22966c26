// Cuts the compute stream's step into parts, as the simulator does.
#pragma once

#include <utility>

#include "exec/worker/runtime/device.hpp"
#include "exec/worker/runtime/watchdog.hpp"

namespace meshplan::worker {

class Stopwatch {
 public:
  Stopwatch(Device& device, Watchdog& watchdog) : device_(device), watchdog_(watchdog) {}

  void begin_action(int action) { action_ = action; }

  // Returns the part that it leaves.
  TimePart switch_to(TimePart part) {
    watchdog_.tick(waits_for_others(part));
    device_.mark(waits_for_others(part));
    spans_.push_back({.part = part, .action = action_});
    return std::exchange(part_, part);
  }

  // Counts what `work` takes toward the wait on an axis.
  template <class Work>
  void exposed(Axis axis, const Work& work) {
    const TimePart before = switch_to(exposed_as(axis));
    work();
    switch_to(before);
  }

  StageTimeline finish() {
    device_.mark();
    const std::vector<Seconds> marks = device_.take_marks();
    StageTimeline timeline{.spans = std::exchange(spans_, {})};
    for (std::size_t i = 0; i < timeline.spans.size(); ++i) {
      Span& span = timeline.spans[i];
      span.start = marks[i];
      span.end = marks[i + 1];
      timeline.parts[span.part] += span.end - span.start;
    }
    return timeline;
  }

 private:
  Device& device_;
  Watchdog& watchdog_;
  int action_ = 0;
  TimePart part_ = TimePart::copies;
  std::vector<Span> spans_;
};

}  // namespace meshplan::worker
