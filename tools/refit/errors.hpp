// Finds how far each kind of job is off, from forecasts whose fit did not see their study.
#pragma once

#include <filesystem>

#include "planner/calibration/measurements.hpp"
#include "sim/prediction.hpp"

namespace meshplan::refit {

struct HeldOut {
  MeasuredRun run;
  Prediction prediction;
};

// Rewrites the numbers of sim/cost/errors.hpp.
void write_errors(const std::filesystem::path& file, const std::vector<HeldOut>& forecasts);

}  // namespace meshplan::refit
