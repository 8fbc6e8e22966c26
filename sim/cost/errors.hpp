// How far forecasts were from the reference runs, with each study left out of the fit in turn. `make refit`
// writes the numbers.
#pragma once

namespace meshplan {

// Measured over predicted step time, at the 10th and 90th percentiles.
inline constexpr double kFastestShare = 0.882;
inline constexpr double kSlowestShare = 1.24;

// Predicted over measured memory at the 20th percentile, and so the most that a safe fit may fill.
inline constexpr double kSafeFullness = 0.92;

}  // namespace meshplan
