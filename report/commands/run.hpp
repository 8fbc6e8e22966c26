// A run's report: predicted beside measured.
#pragma once

#include "planner/forecast/run_report.hpp"
#include "report/format/table.hpp"

namespace meshplan {

std::string to_json(const RunReport& report);
std::string to_text(const RunReport& report, Colour colour);

// Predicted beside measured, with a heading. At least one step must have run.
std::vector<Row> comparison_rows(const RunReport& report);

Messages notes_on(const RunReport& report);

// What is about to run, and where.
Message describe_run(const RunReport& report);

// "step 3 of 10 · loss 5.21 · 1.20 s a step · 8.40 s left"
Message describe_progress(const RunReport& report, const Measurement& so_far);

// The last step, on the first rank of each stage that ran, in the form of the simulator's.
Recording recording_of(const RunReport& report);

}  // namespace meshplan
