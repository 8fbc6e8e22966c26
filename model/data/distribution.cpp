#include "model/data/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace meshplan {
namespace {

using Outcomes = std::vector<Distribution::Outcome>;

// No run draws enough batches to meet an outcome this rare.
constexpr double kNegligibleChance = 1e-15;

double variance_of(const Distribution& distribution) {
  return distribution.mean_of([mean = distribution.mean()](double x) { return (x - mean) * (x - mean); });
}

// The upper edges of bins that are evenly spaced near the mean, and in logarithms far from it.
std::vector<double> bin_edges(double least, double most, double mean, double spread, int bins) {
  const double from = std::asinh((least - mean) / spread);
  const double to = std::asinh((most - mean) / spread);
  std::vector<double> edges(bins, std::numeric_limits<double>::infinity());
  for (int i = 1; i < bins; ++i)
    edges[i - 1] = mean + spread * std::sinh(std::lerp(from, to, real(i) / bins));
  return edges;
}

// Each bin stands for the mean of what falls into it, so that the mean of the whole is exact.
Outcomes binned_sums(std::span<const Distribution::Outcome> a, std::span<const Distribution::Outcome> b,
                     const std::vector<double>& edges) {
  Outcomes bins(edges.size());
  for (const auto& [shift, weight] : a) {
    std::size_t bin = std::ranges::lower_bound(edges, shift + b.front().value) - edges.begin();
    for (const auto& [value, chance] : b) {
      while (shift + value > edges[bin]) ++bin;
      bins[bin].value += weight * chance * (shift + value);
      bins[bin].chance += weight * chance;
    }
  }
  std::erase_if(bins, [](const Distribution::Outcome& bin) { return bin.chance < kNegligibleChance; });
  for (Distribution::Outcome& bin : bins) bin.value /= bin.chance;
  return bins;
}

Outcomes coarsened(const Distribution& fine, int bins) {
  const auto all = fine.outcomes();
  if (std::ssize(all) <= bins) return {all.begin(), all.end()};
  return binned_sums(
      Outcomes{{0, 1}}, all,
      bin_edges(all.front().value, all.back().value, fine.mean(), std::sqrt(variance_of(fine)), bins));
}

}  // namespace

Distribution::Distribution(std::vector<Outcome> outcomes) {
  if (!std::ranges::is_sorted(outcomes, {}, &Outcome::value))
    std::ranges::sort(outcomes, {}, &Outcome::value);
  double total = 0;
  for (const Outcome& each : outcomes) total += each.chance;
  for (const auto& [value, chance] : outcomes) {
    if (outcomes_.empty() || outcomes_.back().value != value) outcomes_.push_back({value, 0});
    outcomes_.back().chance += chance / total;
  }
  if (outcomes_.size() == 1) outcomes_.front().chance = 1;
}

double Distribution::mean() const {
  return mean_of([](double x) { return x; });
}

double Distribution::mean_square() const {
  return mean_of([](double x) { return x * x; });
}

double Distribution::reached_with(double chance) const {
  auto outcome = outcomes_.end();
  for (double above = 0; above < chance && outcome != outcomes_.begin();) above += (--outcome)->chance;
  return outcome->value;
}

// The chances are summed from the top, where they are small, so that rounding does not swallow the tail.
Distribution Distribution::largest_of(double draws) const {
  if (draws == 1) return *this;
  Distribution largest = *this;
  double above = 0;
  double any_above = 0;
  for (auto& each : largest.outcomes_ | std::views::reverse) {
    above = std::min(1.0, above + each.chance);
    const double any = -std::expm1(draws * std::log1p(-above));
    each.chance = any - any_above;
    any_above = any;
  }
  std::erase_if(largest.outcomes_, [](const Outcome& each) { return each.chance < kNegligibleChance; });
  return largest;
}

Distribution Distribution::plus(const Distribution& other, int bins) const {
  const Outcomes a = coarsened(*this, bins);
  const Outcomes b = coarsened(other, bins);
  const double spread = std::sqrt(variance_of(*this) + variance_of(other));
  const double middle = mean() + other.mean();
  Distribution sum;
  sum.outcomes_ = a.size() == 1 && b.size() == 1
                      ? Outcomes{{middle, 1}}
                      : binned_sums(a, b,
                                    bin_edges(a.front().value + b.front().value,
                                              a.back().value + b.back().value, middle, spread, bins));
  return sum;
}

}  // namespace meshplan
