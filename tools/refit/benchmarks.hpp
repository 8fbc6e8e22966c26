// The reference data's tables of timed kernels and collectives.
#pragma once

#include "hwprofiles/catalogue.hpp"
#include "model/protocol/timing.hpp"

namespace meshplan::refit {

struct Benchmark {
  std::string series;  // one machine and one program
  Node node;
  std::vector<Probe> probes;  // timed together
  Seconds time;
  bool is_large = false;  // a GEMM of over 1 GFLOP, or a collective of 1 MiB or more
};

// Without the rows that do not say what their network is, those with SHARP, which is not modelled, and those
// of unfused attention, which is no one kernel.
std::vector<Benchmark> read_benchmarks(const std::filesystem::path& folder, const Catalogue& catalogue);

}  // namespace meshplan::refit
