#pragma once

#include <map>

#include "base/message.hpp"
#include "hwprofiles/hardware.hpp"
#include "model/protocol/request.hpp"

namespace meshplan {

struct ProbePlan {
  std::vector<ProbeSeries> series;
  std::map<std::string, Message> titles;  // A worker names what it is timing by the label of its series.
};

// What is worth timing on `nodes` such nodes, at sizes that suit the device and fit in its memory.
ProbePlan plan_probes(const Node& node, Count nodes);

}  // namespace meshplan
