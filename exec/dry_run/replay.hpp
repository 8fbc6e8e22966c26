// Prices a logged step: its streams are played on the simulator's device, in the order that their events
// allow.
#pragma once

#include "exec/dry_run/step_log.hpp"

namespace meshplan {

// `stack` gives the host's costs, which a dry run cannot time.
PricedStep replay(const Step& step, const ScriptReport& report, const Cluster& cluster, const Stack& stack);

}  // namespace meshplan
