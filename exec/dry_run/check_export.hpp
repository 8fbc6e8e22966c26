// `meshplan export --check`: the files of an export on the virtual GPU.
#pragma once

#include "exec/dry_run/dry_run.hpp"
#include "planner/export/conformance.hpp"

namespace meshplan {

// The files have been written. Without data, or with a launcher, a copy of them runs instead: on made-up
// samples, and started by hand.
Conformance check_export(const Export& exported, ExportRequest request, DryRunOptions options,
                         const Progress& progress);

}  // namespace meshplan
