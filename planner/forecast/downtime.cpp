#include "planner/forecast/downtime.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace meshplan {
namespace {

// A segment this many times longer than the time between failures never ends; the cap keeps it a number.
constexpr double kMostExponent = 40;

// Below this many failures a segment, the exact moments would lose their digits to cancellation.
constexpr double kRareFailures = 1e-3;

// The search for the best interval raises the number of segments by this factor each time.
constexpr double kSegmentsGrowth = 1.02;

// What a run with one interval is expected to take. Work is in seconds, and the delay's variance in their
// square.
struct Expectation {
  double checkpoints = 0;
  Seconds undisturbed;
  double failures = 0;
  double lost_work = 0;
  double variance = 0;
  Seconds delay;
};

// A segment between two checkpoints is tried until it passes: a geometric number of failures, each after a
// time that is exponential, cut off at the segment's length.
void add_segments(Expectation& sums, const RunModel& run, double count, double length, double lag) {
  const double x = std::min(run.failures_per_second * length, kMostExponent);
  if (count <= 0 || x <= 0) return;
  const double failures = std::expm1(x);
  // Where failures are rare the time is uniform, with a mean of 1/2 and a variance of 1/12.
  const bool rare = x < kRareFailures;
  const double mean = length * (rare ? 0.5 : 1 / x - 1 / failures);
  const double variance =
      length * length * (rare ? 1.0 / 12 : 1 / (x * x) - (1 + failures) / failures / failures);
  // A failure while the last checkpoint is still being written loses the segment before it as well.
  const double unsaved = std::min(1.0, std::expm1(run.failures_per_second * lag) / failures);
  const double work = mean + unsaved * length;
  const double each = work + run.restart.value();
  sums.failures += count * failures;
  sums.lost_work += count * failures * work;
  sums.variance += count * failures * (variance + (1 + failures) * each * each);
}

// Bisects the distribution function, within 8 standard deviations.
double normal_quantile(double share) {
  double low = -8;
  double high = 8;
  while (high - low > 1e-6) {
    const double middle = (low + high) / 2;
    (std::erfc(-middle / std::numbers::sqrt2) / 2 < share ? low : high) = middle;
  }
  return low;
}

// The delay is nothing if no failure comes. Otherwise it is taken to be gamma-distributed with the right mean
// and variance, whose quantile Wilson and Hilferty approximate by the cube of a normal one.
double delay_quantile(double share, double p_no_failure, double mean, double variance) {
  if (share <= p_no_failure || mean <= 0) return 0;
  const double given = mean / (1 - p_no_failure);
  const double spread = std::max(0.0, (variance + mean * mean) / (1 - p_no_failure) - given * given);
  const double ninth = spread / (9 * given * given);
  const double z = normal_quantile((share - p_no_failure) / (1 - p_no_failure));
  return given * std::pow(std::max(0.0, 1 - ninth + z * std::sqrt(ninth)), 3);
}

Expectation expectation_of(const RunModel& run, double interval) {
  const double saved = std::ceil(run.steps / interval) - 1;
  Expectation sums{saved, run.steps * run.step + saved * run.pause};
  const double full = (interval * run.step + run.pause).value();
  const double last = ((run.steps - saved * interval) * run.step).value();
  add_segments(sums, run, std::min(1.0, saved), full, 0);
  add_segments(sums, run, saved - 1, full, run.lag.value());
  add_segments(sums, run, 1, last, saved > 0 ? run.lag.value() : 0);
  sums.delay = Seconds(sums.lost_work) + sums.failures * run.restart;
  return sums;
}

// One checkpoint is written at a time.
double least_interval(const RunModel& run) { return std::max(1.0, std::ceil(run.lag / run.step)); }

}  // namespace

Downtime downtime(const RunModel& run, double interval) {
  interval = std::min(run.steps, std::max(least_interval(run), interval));
  const Expectation sums = expectation_of(run, interval);
  const double p_no_failure = std::exp(-run.failures_per_second * sums.undisturbed.value());
  const auto quantile = [&](double share) {
    return sums.undisturbed + Seconds(delay_quantile(share, p_no_failure, sums.delay.value(), sums.variance));
  };
  return {.interval = interval,
          .checkpoints = sums.checkpoints,
          .failures = sums.failures,
          .lost_work = Seconds(sums.lost_work),
          .mean = sums.undisturbed + sums.delay,
          .median = quantile(0.5),
          .p90 = quantile(0.9)};
}

double best_interval(const RunModel& run) {
  const double most = std::ceil(run.steps / least_interval(run));
  double best = std::ceil(run.steps);
  Seconds least(HUGE_VAL);
  // Rounding to whole steps makes the mean ragged, so the search scans, until the pauses alone take too long.
  double segments = 1;
  while (segments <= most) {
    const double interval = std::ceil(run.steps / segments);
    const Expectation sums = expectation_of(run, interval);
    if (sums.undisturbed + sums.delay < least) {
      best = interval;
      least = sums.undisturbed + sums.delay;
    }
    if (run.steps * run.step + (segments - 1) * run.pause > least) break;
    segments = std::ceil(segments * kSegmentsGrowth);
  }
  return best;
}

}  // namespace meshplan
