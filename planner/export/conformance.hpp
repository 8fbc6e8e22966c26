// An export's forecast beside a dry run of its files.
#pragma once

#include "planner/export/export.hpp"
#include "planner/search/dry_run.hpp"

namespace meshplan {

enum class CheckedFigure : std::uint8_t {
  allocated,
  reserved,
  step,
  batch,
  all_reduce,
  all_gather,
  reduce_scatter
};
constexpr auto enum_names(CheckedFigure /*tag*/) {
  return names("allocated_gib", "reserved_gib", "step_seconds", "global_batch", "all_reduce_gib",
               "all_gather_gib", "reduce_scatter_gib");
}

struct CheckRow {
  CheckedFigure what = CheckedFigure::allocated;
  double forecast = 0;  // Both are in the unit that `what` names.
  double result = 0;
  bool differs = false;  // Reserved memory and time are shown, but not held to a limit.
};

struct Conformance {
  DryRun run;
  bool has_own_data = false;
  std::vector<CheckRow> rows;
};

Conformance conformance(const Export& exported, DryRun run);

}  // namespace meshplan
