// What follows from the settings of all of a run's files together.
#pragma once

#include "hwprofiles/catalogue.hpp"
#include "planner/import/draft.hpp"

namespace meshplan::configs {

void settle(Draft& draft, const Catalogue& catalogue);

}  // namespace meshplan::configs
