// Makes a model that the planner can take from one logged micro-batch.
#pragma once

#include "exec/dry_run/step_log.hpp"

namespace meshplan {

TracedModel trace_model(const StepLog& log, const ScriptReport& report);

}  // namespace meshplan
