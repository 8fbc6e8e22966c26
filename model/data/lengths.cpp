#include "model/data/lengths.hpp"

#include <algorithm>
#include <cmath>

namespace meshplan {
namespace {

// The grid of a log-normal, in standard deviations of its logarithm. One draw in 1e12 lies above it.
constexpr double kLowestDeviation = -5;
constexpr double kHighestDeviation = 7;
constexpr int kLogNormalPoints = 600;

// A tail is drawn through two points: the length that this share of the rows reaches, and that of the sample
// of this rank, which is far out but not as erratic as the very longest.
constexpr double kTailStart = 0.05;
constexpr std::size_t kTailRank = 8;

double longest_in(const SampleLength& sample) { return std::max(sample.tokens, sample.other); }

}  // namespace

Lengths log_normal_lengths(double mean, double spread) {
  Lengths lengths{.mean = mean, .spread = spread};
  const double sigma = std::sqrt(std::log1p(spread * spread / (mean * mean)));
  if (sigma == 0) lengths.samples = {{mean}};
  for (int point = 0; sigma > 0 && point <= kLogNormalPoints; ++point) {
    const double z = std::lerp(kLowestDeviation, kHighestDeviation, real(point) / kLogNormalPoints);
    lengths.samples.push_back(
        {std::max(1.0, mean * std::exp(sigma * (z - sigma / 2))), 0, std::exp(-z * z / 2)});
  }
  return lengths;
}

Lengths measured_lengths(std::vector<SampleLength> samples) {
  const auto key = [](const SampleLength& sample) { return std::pair(sample.tokens, sample.other); };
  std::ranges::sort(samples, {}, key);
  Lengths lengths;
  double sequences = 0;
  double squares = 0;
  for (const SampleLength& sample : samples) {
    if (!lengths.samples.empty() && key(lengths.samples.back()) == key(sample)) {
      lengths.samples.back().weight += sample.weight;
    } else {
      lengths.samples.push_back(sample);
    }
    sequences += sample.weight * (sample.other > 0 ? 2 : 1);
    lengths.mean += sample.weight * (sample.tokens + sample.other);
    squares += sample.weight * (sample.tokens * sample.tokens + sample.other * sample.other);
  }
  lengths.mean /= sequences;
  lengths.spread = std::sqrt(std::max(0.0, squares / sequences - lengths.mean * lengths.mean));
  return lengths;
}

// In a log-normal's tail the logarithm of a length is a line in the root of minus the logarithm of its share.
// Data that was filtered to some length has a flat line, and so gains nothing.
std::vector<SampleLength> with_unseen_tail(std::vector<SampleLength> samples) {
  if (samples.size() <= kTailRank) return samples;
  std::ranges::sort(samples, std::greater(), longest_in);
  double rows = 0;
  for (const SampleLength& sample : samples) rows += sample.weight;
  const auto depth = [&](double longer_rows) { return std::sqrt(std::log(rows / longer_rows)); };
  double far_rows = 0;
  for (std::size_t i = 0; i < kTailRank; ++i) far_rows += samples[i].weight;
  if (far_rows >= kTailStart * rows) return samples;
  auto start = samples.begin();
  for (double longer = 0; (longer += start->weight) < kTailStart * rows;) ++start;
  const SampleLength far = samples[kTailRank - 1];
  const double slope =
      std::log(longest_in(far) / longest_in(*start)) / (depth(far_rows) - depth(kTailStart * rows));
  const SampleLength top = samples.front();
  for (Count rank = 1; real(2 * rank) < top.weight; rank *= 2) {
    const double scale = std::exp(slope * (depth(real(rank)) - depth(far_rows)));
    if (scale * longest_in(far) <= longest_in(top)) break;
    samples.push_back({std::round(scale * far.tokens), std::round(scale * far.other), real(rank)});
    samples.front().weight -= real(rank);
  }
  return samples;
}

}  // namespace meshplan
