#include "sim/cost/completions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace meshplan {
namespace {

// At this many times the cap, a scale leaves all but a millionth of the completions uncut by their own end.
constexpr double kWidestScale = 1000;
constexpr int kBisections = 48;

// The mean is the integral of the surviving share up to the cap, which grows with the scale.
double scale_for(double mean, double cap) {
  double low = 0;
  double high = kWidestScale * cap;
  for (int i = 0; i < kBisections; ++i) {
    const double scale = (low + high) / 2;
    (scale * std::erf(cap / scale) / (2 * std::numbers::inv_sqrtpi) < mean ? low : high) = scale;
  }
  return high;
}

}  // namespace

CompletionLengths::CompletionLengths(double mean, double cap)
    : mean_(mean), cap_(cap), scale_(scale_for(mean, cap)) {}

double CompletionLengths::surviving(double tokens) const { return std::exp(-std::pow(tokens / scale_, 2)); }

// The square of a length is exponential, and the largest of n such draws has the harmonic number for its
// mean.
double CompletionLengths::longest(double count) const {
  return std::min(cap_,
                  std::max(mean_, scale_ * std::sqrt(std::log(std::max(1.0, count)) + std::numbers::egamma)));
}

}  // namespace meshplan
