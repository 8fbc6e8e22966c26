#pragma once

#include "planner/forecast/forecast.hpp"

namespace meshplan {

// The samples' lengths, the batches that they make, and what packing would save. It is empty without lengths.
Messages describe_data(const Job& job, const Forecast& forecast);

}  // namespace meshplan
