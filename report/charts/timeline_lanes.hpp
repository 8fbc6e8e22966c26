// A recorded stage as the lanes of a timeline.
#pragma once

#include "base/message.hpp"
#include "sim/simulation.hpp"

namespace meshplan {

struct Lane {
  Message name;
  bool of_passes = false;      // Each span is a whole pass of one micro-batch, named by its first action.
  std::vector<Span> spans;     // They are sorted by start, and do not overlap.
  std::vector<Span> critical;  // These stretches of the lane are on the critical path.
};

// The passes, the compute stream, and then each communicator. A lane without spans is left out.
std::vector<Lane> lanes_of(const Recording& recording, std::size_t stage);

// The first span that ends after a time.
std::vector<Span>::const_iterator span_after(const std::vector<Span>& spans, Seconds time);

// "F3", as PyTorch's schedules print an action: F forward, B backward, I and W its two halves.
Message pass_label(const Compute& compute);

// A line each for what a span is, when it ran, what it moves, and what the stage holds meanwhile.
Messages describe_span(const Recording& recording, std::size_t stage, const Lane& lane, const Span& span);

}  // namespace meshplan
