// Measurements that show a broken machine or job, and so must not bend a profile.
#pragma once

#include "model/protocol/timing.hpp"
#include "sim/cost/scenario.hpp"

namespace meshplan {

bool is_fault(Seconds measured, Seconds healthy);

// What most often makes such a measurement far too slow, as one sentence.
Message likely_causes(const Probe& probe);
Message likely_causes(const Scenario& scenario);

}  // namespace meshplan
