// Moves a node's constants toward what was measured on it.
#pragma once

#include "base/progress.hpp"
#include "hwprofiles/catalogue.hpp"
#include "hwprofiles/node_file.hpp"
#include "planner/calibration/measurements.hpp"

namespace meshplan {

// The kinds of Probe in their order, and then the two that runs give.
enum class Evidence : std::uint8_t {
  gemm,
  attention,
  elementwise,
  launches,
  host_copies,
  optimizer,
  collectives,
  step_time,
  memory
};
constexpr auto enum_names(Evidence /*tag*/) {
  return names("gemm", "attention", "elementwise", "launches", "host_copies", "optimizer", "collectives",
               "step_time", "memory");
}

// Median absolute errors, as shares. Each held-out error comes from a fit that did not see its point.
struct EvidenceError {
  Evidence kind = Evidence::gemm;
  Count points = 0;
  double before = 0;
  double fitted = 0;
  std::optional<double> held_out;  // None for a lone point.
};

struct ConstantChange {
  Constant constant = Constant::gemm_efficiency;
  double before = 0;
  double after = 0;
  bool at_bound = false;
};

struct Calibration {
  Node node;
  Provenance provenance;
  std::vector<ConstantChange> changes;
  std::vector<EvidenceError> errors;
  Messages left_out;
  Messages faults;  // These measurements are far too slow for a healthy machine.
  bool fits_faults = false;
};

enum class Faults : std::uint8_t { leave_out, fit };

// The hardware that the measurements themselves name. Refuses measurements that name none.
Node node_of(const Measurements& measurements, const Catalogue& catalogue);

// Refuses measurements of which nothing is usable.
Calibration calibrate(const Node& base, const Measurements& measurements, Faults faults = Faults::leave_out,
                      const Progress& progress = {});

// Writes the profile whole or not at all. A file that is there already is kept beside it, and its new name
// returned.
std::optional<std::filesystem::path> save_profile(const Calibration& calibration,
                                                  const std::filesystem::path& path);

}  // namespace meshplan
