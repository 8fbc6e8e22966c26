// A measured run as data for the fit.
#pragma once

#include "planner/calibration/measurements.hpp"
#include "sim/fit.hpp"

namespace meshplan {

// A wrong "it fits" costs a day, and a wrong "it does not" only a slower layout. The weight is assumed.
inline constexpr double kOomWeight = 6;

// What a constant can move. Allocated memory is counted, not fitted, so it is not here.
enum class RunFigure : std::uint8_t { step, reserved, device, fullness };

struct RunDatum {
  RunFigure figure = RunFigure::step;
  Datum datum;
};

std::vector<RunDatum> data_of(const RunFigures& measured);

// The same run on a node with other constants.
Scenario on_node(Scenario scenario, Node node);

// The figure is in the unit of its datum.
double predict_figure(RunFigure figure, const Scenario& scenario);

}  // namespace meshplan
