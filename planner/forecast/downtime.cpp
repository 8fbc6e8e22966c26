#include "planner/forecast/downtime.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace meshplan {
namespace {

// A stretch this many times longer than the time between failures never ends; the cap keeps it a number.
constexpr double kMostExponent = 40;

// Sums over the stretches between checkpoints, in seconds.
struct Losses {
  double failures = 0;
  double work = 0;
  double variance = 0;
};

// A stretch is tried until it passes: a geometric number of failures, each after a time that is exponential,
// cut off at the stretch's length.
void add_stretches(Losses& losses, const Exposure& exposure, double count, double length, double lag) {
  const double x = std::min(exposure.failures_per_second * length, kMostExponent);
  if (count <= 0 || x <= 0) return;
  const double failures = std::expm1(x);
  // Where failures are rare the time is uniform, and the exact terms would cancel.
  const bool rare = x < 1e-3;
  const double mean = length * (rare ? 0.5 : 1 / x - 1 / failures);
  const double spread =
      length * length * (rare ? 1.0 / 12 : 1 / (x * x) - (1 + failures) / failures / failures);
  // A failure while the last checkpoint is still being written loses the stretch before it as well.
  const double unsaved = std::min(1.0, std::expm1(exposure.failures_per_second * lag) / failures);
  const double work = mean + unsaved * length;
  const double each = work + exposure.restart.value();
  losses.failures += count * failures;
  losses.work += count * failures * work;
  losses.variance += count * failures * (spread + (1 + failures) * each * each);
}

double normal_quantile(double share) {
  double low = -8;
  double high = 8;
  while (high - low > 1e-6) {
    const double middle = (low + high) / 2;
    (std::erfc(-middle / std::numbers::sqrt2) / 2 < share ? low : high) = middle;
  }
  return low;
}

// The delay is nothing with probability `calm`. Otherwise it is taken to be gamma-distributed with the right
// mean and variance, whose quantile is Wilson and Hilferty's.
double delay_quantile(double share, double calm, double mean, double variance) {
  if (share <= calm || mean <= 0) return 0;
  const double given = mean / (1 - calm);
  const double spread = std::max(0.0, (variance + mean * mean) / (1 - calm) - given * given);
  const double ninth = spread / (9 * given * given);
  const double z = normal_quantile((share - calm) / (1 - calm));
  return given * std::pow(std::max(0.0, 1 - ninth + z * std::sqrt(ninth)), 3);
}

struct Course {
  double checkpoints = 0;
  Seconds undisturbed;
  Losses losses;
  Seconds delay;
};

Course course_of(const Exposure& exposure, double interval) {
  Course course{std::ceil(exposure.steps / interval) - 1};
  const double saved = course.checkpoints;
  course.undisturbed = exposure.steps * exposure.step + saved * exposure.pause;
  const double full = (interval * exposure.step + exposure.pause).value();
  const double last = ((exposure.steps - saved * interval) * exposure.step).value();
  const double lag = exposure.lag.value();
  add_stretches(course.losses, exposure, std::min(1.0, saved), full, 0);
  add_stretches(course.losses, exposure, saved - 1, full, lag);
  add_stretches(course.losses, exposure, 1, last, saved > 0 ? lag : 0);
  course.delay = Seconds(course.losses.work) + course.losses.failures * exposure.restart;
  return course;
}

}  // namespace

Downtime downtime(const Exposure& exposure, double interval) {
  // One checkpoint is written at a time.
  interval = std::min(exposure.steps, std::max({1.0, interval, std::ceil(exposure.lag / exposure.step)}));
  const Course course = course_of(exposure, interval);
  const double calm = std::exp(-exposure.failures_per_second * course.undisturbed.value());
  const auto quantile = [&](double share) {
    return course.undisturbed +
           Seconds(delay_quantile(share, calm, course.delay.value(), course.losses.variance));
  };
  return {.interval = interval,
          .checkpoints = course.checkpoints,
          .failures = course.losses.failures,
          .lost_work = Seconds(course.losses.work),
          .mean = course.undisturbed + course.delay,
          .median = quantile(0.5),
          .p90 = quantile(0.9)};
}

double best_interval(const Exposure& exposure) {
  const double most = std::ceil(exposure.steps / std::max(1.0, std::ceil(exposure.lag / exposure.step)));
  const auto interval = [&](double stretches) { return std::ceil(exposure.steps / stretches); };
  const auto mean = [&](double stretches) {
    const Course course = course_of(exposure, interval(stretches));
    return course.undisturbed + course.delay;
  };
  // Rounding to whole steps makes the mean ragged, so every count of stretches is tried, to within 2%.
  double best = 1;
  Seconds least = mean(best);
  double stretches = 2;
  while (stretches <= most) {
    const Seconds time = mean(stretches);
    if (time < least) {
      best = stretches;
      least = time;
    }
    if (exposure.steps * exposure.step + (stretches - 1) * exposure.pause > least) break;
    stretches = std::ceil(stretches * 1.02);
  }
  return interval(best);
}

}  // namespace meshplan
