#include "hwprofiles/catalogue.hpp"

#include <gmock/gmock.h>

#include "base/wording.hpp"
#include "hwprofiles/constants.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

TEST(Catalogue, EveryNodeRunsAJob) {
  const std::vector<std::string> nodes = Catalogue().node_names();
  ASSERT_GE(nodes.size(), 33U);
  for (const std::string& name : nodes) {
    EXPECT_TRUE(test::prediction("model: gpt2\ncluster: {nodes: 2, node: " + name + "}").fits()) << name;
  }
}

TEST(Catalogue, ConvertsUnitsOnce) {
  const Node node = Catalogue().node(scalar("p5.48xlarge", {}));
  EXPECT_DOUBLE_EQ(node.network.rate.value(), 400e9);
  EXPECT_DOUBLE_EQ(node.intra_node.rate.value(), 450e9);
  EXPECT_DOUBLE_EQ(node.gpu.memory.value(), 81559.0 * 1024 * 1024);
  EXPECT_DOUBLE_EQ((node.on_demand.value_or(Price()).rate * kHour).value(), 55.04);
}

TEST(Catalogue, TellsAGpuFromAnUnknownNode) {
  const auto refusal = [](const char* name) {
    return test::refusal([&] { static_cast<void>(Catalogue().node(scalar(name, {}))); });
  };
  EXPECT_THAT(refusal("H100"), HasSubstr("is a GPU, not a node"));
  EXPECT_THAT(refusal("p5.48xlarg"), HasSubstr("Did you mean p5.48xlarge?"));
  EXPECT_THAT(refusal("h100.yaml"), HasSubstr("does not exist"));
}

// A row that pointed at another constant's figure would overwrite it.
TEST(Constants, EachHasAFigureOfItsOwn) {
  const auto middle = [](Constant constant) {
    return (bounds_of(constant).least + bounds_of(constant).most) / 2;
  };
  const Node base = Catalogue().node(scalar("p5.48xlarge", {}));
  for (const Constant changed : all_of<Constant>()) {
    Node node = base;
    set_constant(node, changed, middle(changed));
    for (const Constant read : all_of<Constant>()) {
      const std::optional<double> before = value_of(base, read);
      const double expected = before && read == changed ? middle(changed) : before.value_or(0);
      EXPECT_DOUBLE_EQ(value_of(node, read).value_or(0), expected)
          << name_of(changed) << " " << name_of(read);
    }
  }
}

TEST(Catalogue, ABareGpuGetsTheUsualMachine) {
  const Node sxm = test::job("model: gpt2\ncluster: {gpu: a100-sxm-80gb, gpus: 4}").cluster->node;
  EXPECT_EQ(sxm.intra_node.kind, IntraNodeKind::nvswitch);
  EXPECT_EQ(sxm.network.kind, NetworkKind::infiniband);
  EXPECT_DOUBLE_EQ(sxm.network.rate / kGbitPerSecond, 800);
  EXPECT_DOUBLE_EQ(sxm.host_memory / kGiB, 800);
  const Node card = test::job("model: gpt2\ncluster: {gpu: a10g, gpus: 4}").cluster->node;
  EXPECT_EQ(card.intra_node.kind, IntraNodeKind::pcie);
  EXPECT_DOUBLE_EQ(card.network.rate / kGbitPerSecond, 25);
  EXPECT_DOUBLE_EQ(card.host_memory / kGiB, 384);
}

TEST(Catalogue, AGuessIsNotedWhereTheForecastRestsOnIt) {
  const auto notes = [](const std::string& more) {
    return wordings(test::prediction("model: gpt2\ncluster: {node: gpu_8x_h100_sxm5, " + more + "}").notes);
  };
  EXPECT_THAT(notes("nodes: 2"), Contains(HasSubstr("guesses network")));
  EXPECT_THAT(notes("nodes: 1"), Not(Contains(HasSubstr("guesses"))));
  EXPECT_THAT(notes("nodes: 2, network: {gbps_per_node: 100}"), Not(Contains(HasSubstr("guesses"))));
}

}  // namespace
}  // namespace meshplan
