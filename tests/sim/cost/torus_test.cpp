#include <gtest/gtest.h>

#include "sim/cost/collectives.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

constexpr Bytes kBuffer{9e9};

// Links and networks reach their whole rate here, and have no latency.
Cluster ideal(const std::string& keys) {
  Cluster cluster = *test::job("model: gpt2\ncluster: {" + keys + "}").cluster;
  for (Fabric* fabric : {&cluster.node.intra_node.fabric, &cluster.node.network.fabric})
    *fabric = {.shape = fabric->shape};
  return cluster;
}

double seconds(const Cluster& cluster, Collective collective, Group group) {
  const Route route = route_of(cluster, group, network_rate(cluster));
  return collective_cost(collective, kBuffer, route, cluster.node.gpu).duration.value();
}

// A v5e's link carries 45 GB/s, so the buffer is 0.2 s of one link.
TEST(Torus, AnAxisThatWrapsCarriesTwiceWhatALineDoes) {
  // A chip takes in 15/16 of the buffer, from both sides of a ring of 16.
  EXPECT_NEAR(seconds(ideal("gpu: tpu-v5e, gpus: 256"), Collective::all_gather, {16, 1}), 0.2 * 15 / 16 / 2,
              1e-12);
  // The chip at the end of a line of 8 has one link.
  EXPECT_NEAR(seconds(ideal("gpu: tpu-v5e, gpus: 64"), Collective::all_gather, {8, 1}), 0.2 * 7 / 8, 1e-12);
}

TEST(Torus, ACollectiveUsesEveryAxisOfItsGroup) {
  const Cluster pod = ideal("gpu: tpu-v5e, gpus: 256");
  EXPECT_NEAR(seconds(pod, Collective::reduce_scatter, {256, 1}), 0.2 * 255 / 256 / 4, 1e-12);
  EXPECT_NEAR(seconds(pod, Collective::all_reduce, {256, 1}), 2 * 0.2 * 255 / 256 / 4, 1e-12);
  // 8x16 has a line and a ring. 4x4x4 wraps on all three axes, with links of 90 GB/s.
  EXPECT_NEAR(seconds(ideal("gpu: tpu-v5e, gpus: 128"), Collective::all_gather, {128, 1}),
              0.2 * 127 / 128 / 3, 1e-12);
  EXPECT_NEAR(seconds(ideal("gpu: tpu-v5p, gpus: 64"), Collective::all_gather, {64, 1}), 0.1 * 63 / 64 / 6,
              1e-12);
}

TEST(Torus, TheBusiestGroupTakesWholeAxesAndTheOthersHaveTheRest) {
  const Torus torus{{{4, true}, {4, true}, {8, true}}};
  EXPECT_EQ(place_on(torus, {8, 1}).extents, (Extents{1, 1, 8}));
  EXPECT_EQ(place_on(torus, {16, 8}).extents, (Extents{4, 4, 1}));
  // Pairs cut a ring in two, whose halves share its links: one link's worth there, and two on each other
  // axis.
  EXPECT_DOUBLE_EQ(place_on(torus, {64, 2}).links, 1 + 2 + 2);
}

TEST(Torus, AnAllToAllIsBoundByTheMiddle) {
  // Eight chips send half of a buffer each to the other eight, over the two links that cut a ring of 16.
  EXPECT_NEAR(seconds(ideal("gpu: tpu-v5e, gpus: 256"), Collective::all_to_all, {16, 1}), 0.2 * 8 / 2 / 2,
              1e-12);
  // Four do so over the one link that cuts a line of 8.
  EXPECT_NEAR(seconds(ideal("gpu: tpu-v5e, gpus: 64"), Collective::all_to_all, {8, 1}), 0.2 * 4 / 2, 1e-12);
}

TEST(Torus, SlicesMeetOverTheNetwork) {
  // A chip has 25 Gbit/s. In an all-reduce between two slices it sends and receives the buffer once.
  const Cluster two = ideal("gpu: tpu-v5e, gpus: 512");
  EXPECT_NEAR(seconds(two, Collective::all_reduce, {2, 256}), 9e9 / 3.125e9, 1e-9);
  EXPECT_EQ(route_of(two, {256, 1}, network_rate(two)).nodes, 1);
  EXPECT_EQ(slices_of(ideal("gpu: tpu-v5p, gpus: 512")), 1);
  EXPECT_EQ(gpus_per_slice(ideal("gpu: tpu-v5p, gpus: 512, slices: 4")), 128);
}

TEST(Racks, AGroupCrossesHostsAtTheSpeedOfTheSwitch) {
  const Cluster racks = ideal("gpu: gb200, gpus: 256");
  EXPECT_EQ(gpus_per_slice(racks), 64);
  const Route inside = route_of(racks, {64, 1}, network_rate(racks));
  EXPECT_EQ(inside.nodes, 1);
  EXPECT_DOUBLE_EQ(inside.inside.value(), 900e9);
  // Each GPU has its own 400 Gbit/s to the other racks.
  const Route between = route_of(racks, {4, 64}, network_rate(racks));
  EXPECT_EQ(between.nodes, 4);
  EXPECT_DOUBLE_EQ(between.outside.value(), 50e9);
}

TEST(Meshes, APairHasASeventhOfTheLinks) {
  const Cluster board = ideal("gpu: gaudi2, gpus: 8");
  EXPECT_DOUBLE_EQ(route_of(board, {2, 1}, network_rate(board)).inside.value(), 37.5e9);
}

}  // namespace
}  // namespace meshplan
