// What checkpoints and failures add to a run, in closed form. docs/whole-run.md has the model.
#pragma once

#include "base/units.hpp"

namespace meshplan {

// A run, and what interrupts it. Failures come at random, at a steady rate, while the job is running.
struct RunModel {
  double steps = 0;
  Seconds step;
  Seconds pause;    // A checkpoint stops training for this long.
  Seconds lag;      // It can be restarted from after this much more.
  Seconds restart;  // Training goes on this long after a failure.
  double failures_per_second = 0;
};

// The failures and the lost work are means. The last three times are those of the whole run.
struct Downtime {
  double interval = 0;  // This many steps lie between two checkpoints.
  double checkpoints = 0;
  double failures = 0;
  Seconds lost_work;
  Seconds mean;
  Seconds median;
  Seconds p90;
};

// A checkpoint is written after every `interval` steps.
Downtime downtime(const RunModel& run, double interval);

// The interval that gives the least mean time. It is the whole run where no checkpoint pays.
double best_interval(const RunModel& run);

}  // namespace meshplan
