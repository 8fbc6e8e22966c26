// What was measured of runs, kernels and collectives.
#pragma once

#include "model/protocol/timing.hpp"
#include "sim/cost/scenario.hpp"

namespace meshplan {

// What was seen of a run, or predicted for it.
struct RunFigures {
  std::optional<Seconds> step;
  std::optional<Bytes> allocated;
  std::optional<Bytes> reserved;
  std::optional<Bytes> device;
  std::optional<bool> oom;
};

struct MeasuredRun {
  std::string name;  // its id, or its file and line
  std::string study;
  std::string sweep;                 // the same for runs that differ only in their layout
  std::optional<Scenario> scenario;  // none where its job is refused
  RunFigures measured;
};

struct NamedTiming {
  std::string source;
  Timing timing;
};

struct Measurements {
  std::vector<MeasuredRun> runs;
  std::vector<NamedTiming> timings;
  std::vector<std::string> devices;  // as the timings' sources name them
  std::vector<std::string> versions;
  std::vector<std::string> sources;
  Messages left_out;  // each names a measurement, and says why
};

}  // namespace meshplan
