// What a kernel or a collective takes when it is timed on its own.
#pragma once

#include "base/message.hpp"
#include "hwprofiles/hardware.hpp"
#include "model/protocol/timing.hpp"

namespace meshplan {

// `launch` is the host's time for each kernel in the program that was timed.
Seconds probe_time(const Probe& probe, Node node, Seconds launch = {});

// "all-reduce of 64 MiB over 16 ranks on 2 nodes".
Message describe(const Probe& probe);

}  // namespace meshplan
