// What was measured of runs, kernels and collectives.
#pragma once

#include "model/protocol/timing.hpp"
#include "sim/cost/scenario.hpp"

namespace meshplan {

// A measurement is left out if the interquartile range of its repeats is more than this share of their
// median. It is assumed.
inline constexpr double kMostSpread = 0.5;

// What was seen of a run, or predicted for it.
struct RunFigures {
  std::optional<Seconds> step;
  std::optional<Bytes> allocated;
  std::optional<Bytes> reserved;
  std::optional<Bytes> device;
  std::optional<bool> oom;
};

struct MeasuredRun {
  std::string name;  // This is its id, or its file and line.
  std::string study;
  std::string sweep;                 // Runs that differ only in their layout share this.
  std::optional<Scenario> scenario;  // None where its job is refused.
  RunFigures measured;
  std::optional<ByteRate> storage_rate;  // All of its nodes together wrote checkpoints at this rate.
  std::optional<Seconds> restart;        // This leaves out the time to read the checkpoint.
};

struct NamedTiming {
  std::string source;
  Timing timing;
};

struct Measurements {
  std::vector<MeasuredRun> runs;
  std::vector<NamedTiming> timings;
  std::vector<std::string> devices;  // These are the GPUs, as the timings' sources name them.
  std::vector<std::string> versions;
  std::vector<std::string> sources;
  Messages left_out;  // Each names a measurement, and says why.
};

}  // namespace meshplan
