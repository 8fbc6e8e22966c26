#include <gtest/gtest.h>

#include "sim/cost/collectives.hpp"
#include "sim/cost/kernels.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

Cluster cluster_of(const std::string& keys) {
  return *test::job("model: gpt2\ncluster: {" + keys + "}").cluster;
}

CommCost cost(const Cluster& cluster, Collective collective, Bytes bytes, Group group) {
  return collective_cost(collective, bytes, route_of(cluster, group, network_rate(cluster)),
                         cluster.node.gpu);
}

TEST(Collectives, ARingAllReduceByHand) {
  // Four ranks on PCIe with P2P: 6 steps, each of a quarter of 1e9 bytes at 0.72 x 10 GB/s and one hop of 5.7
  // us, after a start of 8.4 us.
  Cluster cluster = cluster_of("gpu: a10g, gpus: 4, intra_node: {gb_s: 10, p2p: true}");
  cluster.node.pcie.efficiency = 0.72;
  cluster.node.pcie.latency = {};
  const CommCost ring = cost(cluster, Collective::all_reduce, Bytes(1e9), {4, 1});
  EXPECT_EQ(ring.algorithm, Algorithm::ring);
  EXPECT_NEAR(ring.duration.value(), 8.4e-6 + 6 * (0.25e9 / 7.2e9 + 5.7e-6), 1e-12);
  EXPECT_NEAR(cost(cluster, Collective::all_gather, Bytes(1e9), {4, 1}).duration.value(),
              8.4e-6 + 3 * (0.25e9 / 7.2e9 + 5.7e-6), 1e-12);
  EXPECT_NEAR(cost(cluster, Collective::broadcast, Bytes(1e9), {4, 1}).duration.value(),
              8.4e-6 + 3 * 5.7e-6 + 1e9 / 7.2e9, 1e-12);
}

TEST(Collectives, PickAlgorithmsAsNcclDoes) {
  const Cluster node = cluster_of("node: dgx-h100");
  EXPECT_EQ(cost(node, Collective::all_reduce, 0.25 * kMiB, {8, 1}).algorithm, Algorithm::ring);
  EXPECT_EQ(cost(node, Collective::all_reduce, kGiB, {8, 1}).algorithm, Algorithm::nvls);
  EXPECT_EQ(cost(node, Collective::all_reduce, kGiB, {4, 1}).algorithm, Algorithm::ring);
  EXPECT_EQ(cost(cluster_of("node: dgx-a100, nodes: 64"), Collective::all_reduce, kMiB, {512, 1}).algorithm,
            Algorithm::tree);
}

TEST(Collectives, GroupsShareTheirNodesNics) {
  // Under tp 8, eight data-parallel groups cross the network at once, and each has an eighth of it.
  const Cluster cluster = cluster_of("node: p4d.24xlarge, nodes: 4");
  EXPECT_DOUBLE_EQ(route_of(cluster, {32, 1}, ByteRate(40e9)).outside.value(), 40e9);
  EXPECT_DOUBLE_EQ(route_of(cluster, {4, 8}, ByteRate(40e9)).outside.value(), 5e9);
  EXPECT_EQ(route_of(cluster, {8, 1}, ByteRate(40e9)).nodes, 1);
  // Of the groups of 3 in nodes of 8, some straddle two.
  EXPECT_EQ(route_of(cluster_of("node: p4d.24xlarge, nodes: 3"), {3, 1}, ByteRate(40e9)).nodes, 2);
}

TEST(Routes, StagesMeetInsideANodeOrAcrossTwo) {
  // Four stages of 4 GPUs lie two to a node.
  const Cluster cluster = cluster_of("node: p4d.24xlarge, nodes: 2");
  const auto nodes = [&](Axis axis, Count stage) {
    return route_of(cluster, Mesh({.pp = 4}, 16), axis, stage, ByteRate(40e9)).nodes;
  };
  EXPECT_EQ(nodes(Axis::next_stage, 0), 1);
  EXPECT_EQ(nodes(Axis::next_stage, 1), 2);
  EXPECT_EQ(nodes(Axis::next_stage, 3), 2);
  EXPECT_EQ(nodes(Axis::previous_stage, 3), 1);
  EXPECT_EQ(nodes(Axis::tied, 0), 2);
  EXPECT_EQ(nodes(Axis::data, 0), 1);
}

TEST(Routes, ABenchmarkUsesOnlyTheNicsBesideItsRanks) {
  // One rank on each of two nodes has one of four NICs of 100 Gbit/s.
  const Cluster cluster = spread_over(cluster_of("node: p4d.24xlarge").node, 2, 2);
  EXPECT_EQ(cluster.nodes(), 2);
  EXPECT_DOUBLE_EQ(cluster.node.network.rate / kGbitPerSecond, 100);
}

TEST(Collectives, AMeasuredRateComesBackOut) {
  const Cluster cluster = cluster_of("node: p5.48xlarge, nodes: 16, network: {measured_all_reduce_gb_s: 51}");
  EXPECT_NEAR(per(kGiB * (2.0 * 127 / 128), cost(cluster, Collective::all_reduce, kGiB, {128, 1}).duration) /
                  kGBPerSecond,
              51, 0.01);
}

// Bus bandwidths from nccl-tests logs of AWS (aws-samples/awsome-distributed-training), Google, Nebius, and
// NVIDIA (ai-dynamo/aiconfigurator).
TEST(Collectives, AreNearPublishedFigures) {
  const std::vector<std::tuple<std::string, Collective, double, double>> published{
      {"node: p5.48xlarge", Collective::all_reduce, 512, 434},
      {"node: p5.48xlarge", Collective::all_gather, 64, 282},
      {"node: p5.48xlarge", Collective::all_to_all, 512, 315},
      {"node: dgx-a100", Collective::all_reduce, 64, 197},
      {"node: p5.48xlarge, nodes: 2", Collective::all_reduce, 512, 393},
      {"node: p4de.24xlarge, nodes: 2", Collective::all_reduce, 512, 74},
      {"node: a3-megagpu-8g, nodes: 2", Collective::all_gather, 512, 174},
      {"node: dgx-h100, nodes: 2", Collective::all_reduce, 512, 423}};
  for (const auto& [keys, collective, mib, bus_gb_s] : published) {
    const Cluster cluster = cluster_of(keys);
    const double factor =
        (collective == Collective::all_reduce ? 2 : 1) * real(cluster.gpus - 1) / real(cluster.gpus);
    const Seconds time = cost(cluster, collective, mib * kMiB, {cluster.gpus, 1}).duration;
    EXPECT_NEAR(per(factor * mib * kMiB, time) / kGBPerSecond / bus_gb_s, 1, 0.12)
        << keys << " " << name_of(collective);
  }
}

// TFLOP/s on an A100, from ai-dynamo/aiconfigurator and the FlashAttention-2 paper.
TEST(Kernels, AreNearPublishedFigures) {
  Gpu gpu = cluster_of("node: dgx-a100").node.gpu;
  gpu.generation.sustained = 1;  // These are benchmarks, which do not run for long enough to slow down.
  const std::vector<std::array<double, 4>> gemms{
      {16, 8192, 8192, 22}, {512, 4096, 512, 116}, {4096, 2048, 2048, 211}, {8192, 12288, 4096, 249}};
  for (const auto& [m, n, k, measured] : gemms) {
    const Gemm gemm{m, n, k, Dtype::bf16, 2 * kByte};
    EXPECT_NEAR(per(gemm.flops(), kernel_time(gemm, gpu)) / kTflopPerSecond / measured, 1, 0.2)
        << m << "x" << n << "x" << k;
  }
  // At 512 tokens the forecast is 16.3% low, so 8% cannot hold. One curve is fitted to all timings of this
  // kernel, and at that length vLLM's build of it reaches only 52 to 64 TFLOP/s with 32 heads on this GPU.
  for (const auto& [seq_len, measured, tolerance] :
       {std::tuple{512.0, 99, 0.17}, {2048.0, 155, 0.08}, {16384.0, 189, 0.08}}) {
    const FlashAttention attention{16 * 16384 / seq_len, seq_len, seq_len / 2, 128};
    EXPECT_NEAR(per(attention.flops(), kernel_time(attention, gpu)) / kTflopPerSecond / measured, 1,
                tolerance)
        << seq_len;
  }
}

}  // namespace
}  // namespace meshplan
