#include "model/protocol/measurement.hpp"

#include <algorithm>
#include <numeric>

namespace meshplan {

void Measurement::add(const StepSample& step) {
  if (steps.size() == 1) peak_allocated = peak_reserved = peak_device = persistent = {};
  Seconds longest;
  for (const RankSample& rank : step.ranks) {
    longest = std::max(longest, rank.timeline.parts.total());
    peak_allocated = std::max(peak_allocated, rank.peak_allocated);
    peak_reserved = std::max(peak_reserved, rank.peak_reserved);
    peak_device = std::max(peak_device, rank.device);
    persistent = std::max(persistent, rank.persistent);
  }
  const auto idle = [&](const RankSample& rank) {
    return rank.timeline.parts[TimePart::pipeline_bubble] + longest - rank.timeline.parts.total();
  };
  TimeParts parts = std::ranges::min_element(step.ranks, {}, idle)->timeline.parts;
  parts[TimePart::pipeline_bubble] += longest - parts.total();
  parts_.push_back(parts);
  steps.push_back(longest);
  losses.push_back(step.loss);
  grad_norms.push_back(step.grad_norm);
  last = step.ranks;
}

std::size_t Measurement::median() const {
  if (steps.size() == 1) return 0;
  std::vector<std::size_t> order(steps.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  const auto middle = order.begin() + std::ssize(order) / 2;
  std::ranges::nth_element(order, middle, {}, [&](std::size_t index) { return steps[index]; });
  return *middle;
}

Seconds Measurement::step() const { return steps[median()]; }

const TimeParts& Measurement::parts() const { return parts_[median()]; }

}  // namespace meshplan
