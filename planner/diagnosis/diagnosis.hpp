// Why a job died or ran slowly: what was measured, beside what should have happened.
#pragma once

#include "planner/evidence/evidence.hpp"
#include "planner/search/estimate.hpp"

namespace meshplan {

enum class CauseKind : std::uint8_t {
  network,
  input,
  host_bound,
  straggler,
  throttling,
  kernel_fallback,
  allocator,
  logits,
  activations,
  state,
  other_process,
  as_forecast,
};
constexpr auto enum_names(CauseKind /*tag*/) {
  return names("network", "input", "host-bound", "straggler", "throttling", "kernel-fallback", "allocator",
               "logits", "activations", "state", "other-process", "as-forecast");
}

struct Cause {
  CauseKind kind = CauseKind::as_forecast;
  Message evidence;
  Message fix;
  std::optional<Seconds> cost;  // It takes this much of each step.
  std::optional<Remedy> remedy;
};

struct ForecastJob {
  Job job;
  Estimate estimate;
  std::string tool;  // It is the trainer whose configs gave the job, if any did.

  [[nodiscard]] const Prediction& prediction() const { return estimate.forecast.prediction; }
};

struct Diagnosis {
  JobEvidence evidence;
  std::optional<ForecastJob> expected;
  std::vector<Cause> causes;  // The most likely comes first.
  Messages findings;          // These have no cause of their own, such as a lack of host memory.
  Message next;               // Where the evidence cannot decide, this is the measurement that would.
};

// A predicted step in the parts that a trace shows.
StepParts parts_of(const StepTime& time);

void add_memory_causes(Diagnosis& diagnosis);
void add_time_causes(Diagnosis& diagnosis);

}  // namespace meshplan
