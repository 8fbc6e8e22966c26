// The batches' figures against a seeded simulation that draws samples and collates them as a trainer does.
#include "model/data/batches.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

namespace meshplan {
namespace {

constexpr double kParity = 8000;

// It draws from a continuous log-normal, and so shares no grid with the code under test.
class DrawnData {
 public:
  DrawnData(double mean, double spread, Count cut_off)
      : cut_off_(cut_off),
        exact_(std::make_shared<Lengths>(log_normal_lengths(mean, spread))),
        length_(std::log(mean * mean / std::hypot(mean, spread)),
                std::sqrt(std::log(1 + spread * spread / (mean * mean)))) {}

  [[nodiscard]] Batches batches(Batching batching, Count sequences = 1) const {
    return {exact_, {batching, cut_off_, sequences, kParity}};
  }

  double uncut() { return length_(random_); }

  // One micro-batch, as the lengths that its sequences take up.
  std::vector<double> draw(Batching batching, Count sequences) {
    std::vector<double> batch(sequences);
    for (double& length : batch) length = std::min(uncut(), real(cut_off_));
    if (batching == Batching::padded) std::ranges::fill(batch, std::ranges::max(batch));
    return batch;
  }

 private:
  Count cut_off_;
  std::shared_ptr<const Lengths> exact_;
  std::mt19937_64 random_{20261229};
  std::lognormal_distribution<double> length_;
};

double sum_of(const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); }

double squares_of(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

struct DrawnCase {
  Batching batching;
  double mean;
  double spread;
  Count cut_off;
  Count micro_batch;
  Count sequences = 1;
};

class DrawnBatches : public testing::TestWithParam<DrawnCase> {
 protected:
  const DrawnCase& given = GetParam();
  DrawnData data{given.mean, given.spread, given.cut_off};
  const Batches batches = data.batches(given.batching, given.sequences);
  const Count sequences = given.micro_batch * given.sequences;
};

TEST_P(DrawnBatches, TheMeanBatchHasTheirTokensAndTheirSquares) {
  const Count draws = 400'000 / sequences;
  double tokens = 0;
  double squares = 0;
  for (Count i = 0; i < draws; ++i) {
    const std::vector<double> batch = data.draw(given.batching, sequences);
    tokens += sum_of(batch);
    squares += squares_of(batch);
  }
  const BatchLengths mean = batches.mean(given.micro_batch);
  EXPECT_NEAR(mean.sequence * real(sequences * draws) / tokens, 1, 0.01);
  EXPECT_NEAR(mean.attended * tokens / squares, 1, 0.02);
}

TEST_P(DrawnBatches, TheWorstBatchIsTheMedianRunsLargest) {
  constexpr int kRuns = 601;
  constexpr Count kMicroBatches = 100;
  std::vector<double> largest(kRuns);
  for (double& most : largest) {
    for (Count i = 0; i < kMicroBatches; ++i)
      most = std::max(most, sum_of(data.draw(given.batching, sequences)));
  }
  std::ranges::sort(largest);
  const auto worst = [&](double chance) {
    return batches.worst(given.micro_batch, real(kMicroBatches * given.micro_batch), chance).sequence *
           real(sequences);
  };
  EXPECT_NEAR(worst(0.5) / largest[kRuns / 2], 1, 0.03);
  // Only 60 runs lie above this one, so the simulation itself is less sure of it.
  EXPECT_NEAR(worst(0.1) / largest[kRuns * 9 / 10], 1, 0.06);
}

TEST_P(DrawnBatches, RanksWaitForTheSlowest) {
  constexpr Count kRanks = 8;
  for (const Count accumulation : {1, 6}) {
    double slowest = 0;
    double all = 0;
    for (Count step = 0; step < 40'000 / (sequences * accumulation); ++step) {
      std::vector<double> work(kRanks);
      for (Count i = 0; i < kRanks * accumulation; ++i) {
        const std::vector<double> batch = data.draw(given.batching, sequences);
        work[i % kRanks] += sum_of(batch) + squares_of(batch) / kParity;
      }
      slowest += std::ranges::max(work);
      all += sum_of(work) / kRanks;
    }
    EXPECT_NEAR(batches.wait(given.micro_batch, accumulation, kRanks) * all / slowest, 1, 0.015)
        << accumulation;
  }
}

INSTANTIATE_TEST_SUITE_P(Batches, DrawnBatches,
                         testing::Values(DrawnCase{Batching::padded, 400, 300, 32768, 1},
                                         DrawnCase{Batching::padded, 400, 300, 32768, 8},
                                         DrawnCase{Batching::padded, 900, 1200, 4096, 2, 2},
                                         DrawnCase{Batching::padding_free, 400, 300, 8192, 6},
                                         DrawnCase{Batching::padding_free, 900, 1200, 4096, 4, 2}));

TEST(Batches, PackingFillsRowsAsBestFitDoesWithDrawnSamples) {
  for (const auto& [mean, spread] : {std::pair(300.0, 250.0), {1200.0, 300.0}, {1500.0, 2000.0}}) {
    constexpr Count kCutOff = 2048;
    constexpr double kRow = kCutOff;
    DrawnData data(mean, spread, kCutOff);
    double tokens = 0;
    double squares = 0;
    double rows = 0;
    constexpr Count kChunks = 10;
    for (Count chunk = 0; chunk < kChunks; ++chunk) {
      std::vector<double> samples = data.draw(Batching::packed, 1000);
      std::ranges::sort(samples, std::greater());
      std::multiset<double> room;
      for (const double length : samples) {
        const auto tightest = room.lower_bound(length);
        room.insert((tightest == room.end() ? kRow : room.extract(tightest).value()) - length);
      }
      tokens += sum_of(samples);
      squares += squares_of(samples);
      rows += real(std::ssize(room));
    }
    const Batches batches = data.batches(Batching::packed);
    EXPECT_NEAR(batches.real_tokens() * rows / tokens, 1, 0.015) << mean;
    EXPECT_NEAR(batches.samples() * rows / (kChunks * 1000), 1, 0.02) << mean;
    EXPECT_NEAR(batches.mean(1).attended * rows * kRow / squares, 1, 0.025) << mean;
  }
}

// Half of the samples have 100 tokens and half 300, cut off at 200. Three of four pairs hold a long one.
TEST(Batches, TwoLengthsGiveWhatIsWorkedOutByHand) {
  const auto lengths = std::make_shared<Lengths>(measured_lengths({{100}, {300}}));
  const Batches padded(lengths, {Batching::padded, 200});
  EXPECT_DOUBLE_EQ(padded.real_tokens(), 150);
  EXPECT_DOUBLE_EQ(padded.truncated_tokens(), 0.25);
  EXPECT_DOUBLE_EQ(padded.truncated_sequences(), 0.5);
  EXPECT_DOUBLE_EQ(padded.padding(1), 0);
  EXPECT_DOUBLE_EQ(padded.mean(2).sequence, 175);
  EXPECT_DOUBLE_EQ(Batches(lengths, {Batching::max_length, 200}).padding(2), 0.25);
  EXPECT_DOUBLE_EQ(Batches(lengths, {Batching::padding_free, 200}).worst(2, 1000).row, 400);
}

TEST(Batches, ThePairsOfAFileStayTogether) {
  const auto lengths = std::make_shared<Lengths>(measured_lengths({{100, 120}, {500, 400}}));
  const Batches batches(lengths, {Batching::padded, 1000, 2});
  EXPECT_DOUBLE_EQ(batches.real_tokens(), (220 + 900) / 2.0);
  EXPECT_DOUBLE_EQ(batches.mean(1).sequence, (120 + 500) / 2.0);
}

TEST(Batches, AnEpochMeetsTheOneLongSampleAndAFewStepsDoNot) {
  const auto lengths = std::make_shared<Lengths>(measured_lengths({{100, 0, 99'999}, {7000}}));
  const Batches padded(lengths, {Batching::padded, 8192});
  EXPECT_EQ(padded.worst(4, 100'000).sequence, 7000);
  EXPECT_EQ(padded.worst(4, 1000).sequence, 100);
  EXPECT_EQ(Batches(lengths, {Batching::padding_free, 8192}).worst(4, 100'000).row, 7300);
}

// The longest of n draws lies near the quantile 1 / n, which for a million is 4.75 standard deviations.
TEST(Batches, TheTailOfASampleReachesTheLongestOfTheWhole) {
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> long_tailed(6, 0.7);
  std::uniform_real_distribution<double> filtered(100, 1000);
  std::vector<SampleLength> open;
  std::vector<SampleLength> closed;
  for (int i = 0; i < 5000; ++i) {
    open.push_back({long_tailed(random), 0, 200});
    closed.push_back({filtered(random), 0, 200});
  }
  EXPECT_NEAR(measured_lengths(with_unseen_tail(open)).samples.back().tokens / std::exp(6 + 0.7 * 4.75), 1,
              0.3);
  EXPECT_LT(measured_lengths(with_unseen_tail(closed)).samples.back().tokens, 1100);
}

}  // namespace
}  // namespace meshplan
