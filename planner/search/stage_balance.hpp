// Uneven stages, for a pipeline whose head or whose layers make one stage slower than the rest.
#pragma once

#include "sim/simulation.hpp"

namespace meshplan {

struct BalancedStages {
  Scenario scenario;
  MemoryUse memory;
  Seconds step;
};

// The scenario with `stage_layers` that clearly shorten its step, and with which it is still a safe fit.
std::optional<BalancedStages> balance_stages(const Scenario& scenario,
                                             const std::shared_ptr<const LayoutBound>& blocks, Seconds step);

}  // namespace meshplan
