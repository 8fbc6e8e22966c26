// How far forecasts were from the reference runs, with each study left out of the fit. `make refit` writes
// the numbers.
#pragma once

#include "base/enums.hpp"

namespace meshplan {

// Jobs whose forecasts err alike.
enum class JobKind : std::uint8_t {
  traced,  // It trains transformers' modules, whose memory is held against dry runs.
  dense,
  experts,
  offload,
  unmeasured,  // No measured run is near it.
};
constexpr auto enum_names(JobKind /*tag*/) {
  return names("traced", "dense", "experts", "offload", "unmeasured");
}

struct KindErrors {
  double memory = 0;   // It is the logistic scale of the need's error, as a share of what is in doubt.
  double compute = 0;  // It is the median error, in logarithms, of a step that only computes.
  double exposed = 0;  // That of a step that only waits, for its host or for other ranks, is this.
};

// clang-format off
inline constexpr EnumMap<JobKind, KindErrors> kErrors{{{
    {/*traced*/ 0.051, 0.069, 0.320},
    {/*dense*/ 0.045, 0.075, 0.332},
    {/*experts*/ 0.120, 0.125, 0.224},
    {/*offload*/ 0.057, 0.075, 0.295},
    {/*unmeasured*/ 0.135, 0.177, 0.553},
}}};
// clang-format on

// A step's range ends this many of its median errors below and above the forecast.
inline constexpr double kFastestErrors = 1.66;
inline constexpr double kSlowestErrors = 3.41;

}  // namespace meshplan
