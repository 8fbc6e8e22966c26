#pragma once

#include <string>

#include "planner/search/dry_run.hpp"
#include "sim/simulation.hpp"

namespace meshplan {

// "forward 3", "gather 12" or "wait: pipeline_bubble".
Message span_label(const Span& span, const StageProgram& stage);

// Chrome's trace event format, which Perfetto opens: a process for each stage, with a thread for the compute
// stream and one for each communicator, and a counter of memory.
std::string to_chrome_trace(const Recording& recording);
std::string to_chrome_trace(const std::vector<StreamSpan>& spans);

// A pass is put in words. Any other action is shown as the program lists it.
Message action_label(const StageProgram& stage, std::size_t index);

}  // namespace meshplan
