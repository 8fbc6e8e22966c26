// What a step's memory held at its peak.
#pragma once

#include "exec/dry_run/step_log.hpp"

namespace meshplan {

// Its host memory is left at zero, since a dry run holds no weights there.
MemoryUse memory_of(const StepLog& log, const ScriptReport& report);

// The largest come first.
std::vector<TensorGroup> tensors_at_peak(const StepLog& log, const ScriptReport& report);

// What is held for backward when the step's first backward pass begins.
Bytes saved_for_backward(const StepLog& log, const ScriptReport& report);

}  // namespace meshplan
