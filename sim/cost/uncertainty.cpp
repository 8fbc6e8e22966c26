#include "sim/cost/uncertainty.hpp"

#include <cmath>

namespace meshplan {
namespace {

// Assumed: resting state errs by this share of what as many bytes of anything else do.
constexpr double kPersistentDoubt = 0.3;

}  // namespace

JobKind kind_of(const Workload& workload) {
  // No run under a compiler has a figure for memory, and those of each part are one team's.
  if (!workload.framework->timed_in_runs || workload.stack.whole_graph || workload.recipe.generates())
    return JobKind::unmeasured;
  if (workload.layout.offload != Offload::none) return JobKind::offload;
  if (workload.model().find<Experts>() != nullptr) return JobKind::experts;
  return workload.stack.peft ? JobKind::traced : JobKind::dense;
}

Bytes in_doubt(Bytes needed, Bytes persistent) { return needed - (1 - kPersistentDoubt) * persistent; }

double chance_within(Bytes needed, Bytes capacity, Bytes doubt) {
  if (doubt <= Bytes()) return needed <= capacity ? 1 : 0;
  return 0.5 + 0.5 * std::tanh((capacity - needed) / (2 * doubt));
}

double exposed_share(const TimeParts& parts) {
  Seconds waiting = parts[TimePart::host] + parts[TimePart::offload];
  for (const TimePart part : all_of<TimePart>()) {
    // A bubble is other stages' compute.
    if (waits_for_others(part) && part != TimePart::pipeline_bubble && part != TimePart::offload)
      waiting += parts[part];
  }
  return waiting / parts.total();
}

StepRange range_of(const TimeParts& parts, JobKind kind, double least_error) {
  const double error =
      std::max(least_error, std::lerp(kErrors[kind].compute, kErrors[kind].exposed, exposed_share(parts)));
  return {parts.total() * std::exp(-kFastestErrors * error),
          parts.total() * std::exp(kSlowestErrors * error)};
}

}  // namespace meshplan
