#pragma once

#include "sim/cost/scenario.hpp"

namespace meshplan {

// What a reader of the forecast should know: guesses that bear on it, stand-ins, and what it assumes.
Messages notes_on(const Scenario& scenario);

// What the scenario has that no timed reference run had.
Messages unmeasured_in(const Scenario& scenario);

}  // namespace meshplan
