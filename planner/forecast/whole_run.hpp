// A step carried over the whole run: its start-up, its input, its evaluation, its checkpoints, its failures
// and its price.
#pragma once

#include "planner/forecast/downtime.hpp"
#include "planner/job/job.hpp"

namespace meshplan {

struct Checkpoint {
  Bytes size;
  Seconds write;
  Seconds pause;  // Training stops for less than the write where that goes on in the background.
};

struct RunTotal {
  double steps = 0;
  double tokens = 0;        // These are real ones.
  Seconds time;             // This is the median, with checkpoints and failures.
  std::optional<Usd> cost;  // None where the node has no price.
  Seconds training;         // This counts the steps alone.
  Seconds time_p90;         // This counts the step forecast's own error too.
  std::optional<Usd> cost_p90;
  Seconds startup;
  Seconds evaluation;  // This is all of its passes together.
  Checkpoint checkpoint;
  Seconds interval;
  Downtime downtime;

  [[nodiscard]] double goodput() const { return training / (startup + evaluation + downtime.mean); }
};

// The rate at which all nodes together write a checkpoint: the job's own, or else its cluster's default.
ByteRate storage_rate(const Job& job);

// The longer of `step` and the time that its samples take to arrive.
Seconds step_with_input(const Job& job, Seconds step);

// `slowest` is the step at its 90th percentile.
RunTotal run_total(const Job& job, const RunLength& length, const Scenario& scenario, Seconds step,
                   Seconds slowest);

// What starves the GPUs, if anything does.
std::optional<Message> input_note(const Job& job, Seconds step);

}  // namespace meshplan
