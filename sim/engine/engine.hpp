// Plays a step program on one rank of each stage.
#pragma once

#include "model/lowering/program.hpp"
#include "sim/engine/block_costs.hpp"

namespace meshplan {

enum class Detail : std::uint8_t { totals, spans };

// Throws std::logic_error, naming what each stage waits on, if the program deadlocks.
Timeline simulate(const Scenario& scenario, const StepProgram& program, const ModelCosts& costs,
                  const Interconnect& interconnect, Detail detail);

// The all-reduce of one number over every rank.
Seconds gradient_norm_time(const Interconnect& interconnect);

}  // namespace meshplan
