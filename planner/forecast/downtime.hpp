// What checkpoints and failures add to a run, in closed form. docs/whole-run.md has the model.
#pragma once

#include "base/units.hpp"

namespace meshplan {

// A run, and what interrupts it. Failures come at random, at a steady rate, while the job is running.
struct Exposure {
  double steps = 0;
  Seconds step;
  Seconds pause;    // for which a checkpoint stops training
  Seconds lag;      // from then until the checkpoint can be restarted from
  Seconds restart;  // from a failure until training goes on
  double failures_per_second = 0;
};

struct Downtime {
  double interval = 0;  // steps between checkpoints
  double checkpoints = 0;
  double failures = 0;  // these three are means
  Seconds lost_work;
  Seconds mean;  // of the whole run, as are the two below
  Seconds median;
  Seconds p90;
};

// With a checkpoint after every `interval` steps.
Downtime downtime(const Exposure& exposure, double interval);

// The interval that gives the least mean time. It is the whole run where no checkpoint pays.
double best_interval(const Exposure& exposure);

}  // namespace meshplan
