// The reference data's tables of timed kernels and collectives.
#pragma once

#include "hwprofiles/catalogue.hpp"
#include "model/protocol/timing.hpp"

namespace meshplan::refit {

struct Benchmark {
  std::string series;  // Rows from one machine and one program share this.
  Node node;
  std::vector<Probe> probes;  // These were timed together.
  Seconds time;
  bool is_large = false;  // Attention is, and so are GEMMs over 1 GFLOP and collectives from 1 MiB.
};

// Leaves out the rows that do not say what their network is, those with SHARP, which is not modelled, and
// those of unfused attention, which is no one kernel.
std::vector<Benchmark> read_benchmarks(const std::filesystem::path& folder, const Catalogue& catalogue);

}  // namespace meshplan::refit
