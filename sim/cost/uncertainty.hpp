// How sure a forecast is, from the errors of the nearest kind of job.
#pragma once

#include "model/lowering/timeline.hpp"
#include "model/training/workload.hpp"
#include "sim/cost/errors.hpp"

namespace meshplan {

// A fit is safe from this probability on, and hopeless below its complement. Between the two it is tight.
inline constexpr double kSafeProbability = 0.9;

JobKind kind_of(const Workload& workload);

// The part of a need that may be wrong. State that rests on the GPU is counted, and errs less than the rest.
Bytes in_doubt(Bytes needed, Bytes persistent);

// The chance that `needed` is really at most `capacity`, when its error is logistic with the scale `doubt`.
double chance_within(Bytes needed, Bytes capacity, Bytes doubt);

// The share of a step in which the GPU waits.
double exposed_share(const TimeParts& parts);

struct StepRange {
  Seconds fastest;
  Seconds slowest;
};

// Most measured runs fall inside it.
StepRange range_of(const TimeParts& parts, JobKind kind, double least_error = 0);

}  // namespace meshplan
