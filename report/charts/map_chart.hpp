// Two keys of a job against each other, as a grid coloured by cost.
#pragma once

#include "planner/capacity/what_if.hpp"
#include "report/charts/drawing.hpp"

namespace meshplan {

// The first of the sweep's two variations runs down, and the second across. A row that has neither a plan nor
// a refusal is still to come. A planned cell's id is its row.
chart::Drawing draw_map(const Sweep& sweep, const chart::Canvas& canvas);

}  // namespace meshplan
