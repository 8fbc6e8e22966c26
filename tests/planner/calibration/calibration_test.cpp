#include "planner/calibration/calibration.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "base/messages/calibration.hpp"
#include "hwprofiles/constants.hpp"
#include "sim/cost/probes.hpp"
#include "sim/fit.hpp"

namespace meshplan {
namespace {

TEST(Fit, FindsALineThroughNoiseAndOutliers) {
  // A time of 3 + 0.5 x, measured with 3% noise; every seventh point is five times too long.
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.03);
  FitProblem problem{.unknowns = {{1, {0.01, 100, 1}}, {1, {0.01, 100, 1}}},
                     .predict = [](std::size_t x, std::span<const double> v) {
                       return v[0] + v[1] * static_cast<double>(x);
                     }};
  for (int x = 0; x < 100; ++x)
    problem.data.push_back({(3 + 0.5 * x) * std::exp(noise(random)) * (x % 7 == 3 ? 5 : 1)});
  const Fit fit(problem);
  EXPECT_NEAR(fit.values()[0], 3, 0.2);
  EXPECT_NEAR(fit.values()[1], 0.5, 0.015);
  problem.unknowns[1] = {0.1, {0.01, 0.4, 1}};
  EXPECT_DOUBLE_EQ(Fit(problem).values()[1], 0.4);
}

TEST(Calibrate, RecoversKnownConstants) {
  const Node base = Catalogue().node(scalar("p4d.24xlarge", {}));
  const std::map<Constant, double> truth{{Constant::gemm_efficiency, 0.7},
                                         {Constant::memory_efficiency, 0.72},
                                         {Constant::intra_node_efficiency, 0.6},
                                         {Constant::network_efficiency, 0.45},
                                         {Constant::network_latency_us, 150}};
  Node machine = base;
  for (const auto& [constant, value] : truth) set_constant(machine, constant, value);
  std::mt19937 random(2);
  std::normal_distribution<double> noise(0, 0.03);
  Measurements measurements;
  for (int power = 0; power < 20; ++power) {
    const double side = 512 * (1 + power);
    const Bytes bytes = std::exp2(power) * kMiB / 64;
    for (const Probe& probe :
         std::vector<Probe>{Gemm{side, side, side, Dtype::bf16, 2 * kByte}, Pointwise{bytes},
                            GroupCall{Collective::all_gather, bytes, 8, 1},
                            GroupCall{Collective::all_gather, bytes, 32, 4}}) {
      const double outlier = measurements.timings.size() % 13 == 5 ? 6 : 1;
      measurements.timings.push_back(
          {"synthetic", {probe, probe_time(probe, machine) * (outlier * std::exp(noise(random)))}});
    }
  }
  const Calibration result = calibrate(base, measurements, Faults::fit);
  for (const auto& [constant, value] : truth)
    EXPECT_NEAR(value_of(result.node, constant).value_or(0) / value, 1, 0.06) << name_of(constant);
  EXPECT_EQ(result.left_out.size(), 6U);
  for (const Message& reason : result.left_out) EXPECT_TRUE(reason.is(msg::left_out_outlier));
  EXPECT_EQ(value_of(result.node, Constant::flash2), value_of(base, Constant::flash2));
  for (const EvidenceError& error : result.errors) EXPECT_LT(error.held_out.value_or(1), 0.05);
}

}  // namespace
}  // namespace meshplan
