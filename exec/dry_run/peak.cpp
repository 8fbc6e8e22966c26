#include "exec/dry_run/peak.hpp"

#include <algorithm>
#include <map>

namespace meshplan {
namespace {

constexpr std::size_t kMostTensorGroups = 20;

bool is_live(const Allocation& allocation, Moment moment) {
  return allocation.born <= moment && moment < allocation.died;
}

MemoryParts parts_at(Moment moment, const StepLog& log, const ScriptReport& report) {
  MemoryParts parts;
  for (const Allocation& allocation : log.allocations) {
    if (is_live(allocation, moment)) parts[kind_of(allocation, report)] += allocation.size;
  }
  return parts;
}

}  // namespace

MemoryUse memory_of(const StepLog& log, const ScriptReport& report) {
  const Peaks& peaks = log.last.peaks;
  const Bytes in_use = std::min(peaks.in_use, peaks.reserved);
  return {.at_peak = parts_at(peaks.moment, log, report),
          .persistent = peaks.resting,
          .reserved = in_use,
          .device = in_use + peaks.overhead,
          .cached = peaks.reserved - in_use};
}

std::vector<TensorGroup> tensors_at_peak(const StepLog& log, const ScriptReport& report) {
  std::map<std::tuple<MemoryPart, std::string, std::string>, TensorGroup> groups;
  for (const Allocation& allocation : log.allocations) {
    if (!is_live(allocation, log.last.peaks.moment)) continue;
    const MemoryPart kind = kind_of(allocation, report);
    const Place place = report.place(allocation.site, allocation.call, true);
    const std::string shape = allocation.shape == nullptr ? "" : allocation.shape->text;
    TensorGroup& group =
        groups.try_emplace({kind, place.line, place.module}, TensorGroup{kind, place, shape}).first->second;
    if (group.shape != shape) group.shape.clear();
    ++group.count;
    group.bytes += allocation.size;
  }
  std::vector<TensorGroup> largest;
  largest.reserve(groups.size());
  for (auto& [key, group] : groups) largest.push_back(std::move(group));
  std::ranges::stable_sort(largest, std::greater(), &TensorGroup::bytes);
  largest.resize(std::min(largest.size(), kMostTensorGroups));
  return largest;
}

Bytes saved_for_backward(const StepLog& log, const ScriptReport& report) {
  const auto first = std::ranges::find(log.last.operations, TimePart::backward, &LoggedOperation::phase);
  if (first == log.last.operations.end()) return {};
  const MemoryParts parts = parts_at(first->begin, log, report);
  return parts[MemoryPart::activations] + parts[MemoryPart::logits];
}

}  // namespace meshplan
