#include "planner/evidence/evidence.hpp"
#include "base/median.hpp"

#include <algorithm>

namespace meshplan {

std::optional<StepParts> JobEvidence::parts() const {
  const auto count = static_cast<double>(std::ranges::count_if(traces, &TracedRank::steps));
  if (count == 0) return std::nullopt;
  StepParts mean;
  for (const TracedRank& trace : traces) {
    if (trace.steps == 0) continue;
    mean.compute += trace.parts.compute / count;
    mean.exposed_communication += trace.parts.exposed_communication / count;
    mean.idle += trace.parts.idle / count;
  }
  return mean;
}

std::optional<Seconds> JobEvidence::step() const {
  if (const std::optional<StepParts> traced = parts()) return traced->total();
  std::optional<Seconds> best;
  for (const StepSource source : all_of<StepSource>()) {
    if (!step_times[source].empty()) best = median(step_times[source]);
  }
  return best;
}

std::optional<bool> JobEvidence::oom() const {
  if (failure || host_oom) return true;
  return would_show_oom && !sigkill ? std::optional(false) : std::nullopt;
}

}  // namespace meshplan
