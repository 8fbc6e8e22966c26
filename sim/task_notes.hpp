#pragma once

#include "sim/cost/scenario.hpp"

namespace meshplan {

// What a reader should know about the task, its rollout, its adapters and its optimizer.
void note_task(Messages& notes, const Scenario& scenario);

}  // namespace meshplan
