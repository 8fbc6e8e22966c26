// Plays a step program on one rank of each stage.
#pragma once

#include "model/lowering/program.hpp"
#include "sim/engine/block_costs.hpp"
#include "sim/engine/step_costs.hpp"

namespace meshplan {

enum class Detail : std::uint8_t { totals, spans };

// Throws std::logic_error, naming what each stage waits on, if the program deadlocks.
Timeline simulate(const StepProgram& program, const ModelWork& work, const ModelCosts& blocks,
                  const StepCosts& costs, Detail detail);

}  // namespace meshplan
