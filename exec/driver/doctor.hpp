// What this machine has for planning and running, and how to get the rest.
#pragma once

#include "report/commands/listing.hpp"

namespace meshplan {

std::vector<Finding> examine();

}  // namespace meshplan
