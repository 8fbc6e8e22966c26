#pragma once

#include "hwprofiles/hardware.hpp"
#include "model/protocol/request.hpp"

namespace meshplan {

// What is worth timing on `nodes` such nodes, at sizes that suit the device and fit in its memory.
std::vector<ProbeSeries> probe_series(const Node& node, Count nodes);

}  // namespace meshplan
