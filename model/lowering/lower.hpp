#pragma once

#include "model/lowering/program.hpp"

namespace meshplan {

// The step program of a checked workload. The count of micro-batches is a parameter so that the simulator can
// lower a shorter step and extrapolate.
StepProgram lower(const Workload& workload, const ModelWork& work, Count micro_batches);

}  // namespace meshplan
