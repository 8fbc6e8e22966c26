#include "planner/search/plan.hpp"
#include "planner/targets/tool_refusal.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/wording.hpp"
#include "planner/search/enumerate.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

using testing::Contains;
using testing::Eq;
using testing::Field;
using testing::HasSubstr;

auto worded(const testing::Matcher<std::string>& words) {
  return testing::ResultOf([](const Message& message) { return wording(message); }, words);
}

const Workload& recommended(const Plan& result) {
  return result.choices.at(0).forecast.prediction.scenario.workload;
}

TEST(Plan, RunnersUpAreOtherSafeLayoutsOfTheFamily) {
  const Job job = test::job("model: llama-3.1-8b\ntraining: {seq_len: 2048}\ncluster: {nodes: 2}");
  for (const Choice& choice : plan(job).choices) {
    const Workload& best = choice.forecast.prediction.scenario.workload;
    std::vector<Layout> seen{best.layout};
    for (const Choice& next : next_best(job, choice.forecast, 3)) {
      const Prediction& prediction = next.forecast.prediction;
      EXPECT_EQ(family_of(prediction.scenario.workload.layout), family_of(best.layout));
      EXPECT_GE(prediction.fit_probability, 0.9);
      EXPECT_EQ(std::ranges::count(seen, prediction.scenario.workload.layout), 0);
      seen.push_back(prediction.scenario.workload.layout);
    }
    EXPECT_EQ(seen.size(), 4);
  }
}

RC_GTEST_PROP(Search, EqualsBruteForce, ()) {
  const auto any = [](std::initializer_list<const char*> values) {
    return *rc::gen::elementOf(std::vector<std::string>(values.begin(), values.end()));
  };
  // Memory is scarce enough that some layouts fit, some are tight and some do not fit.
  const std::string yaml = fmt::format(
      "model: {{layers: {}, hidden: 2048, heads: 4, kv_heads: 2, ffn: 4096, vocab: 8192{}}}\n"
      "training: {{framework: {}, seq_len: 512, global_batch: {}{}}}\n"
      "cluster: {{gpu: {}, gpus: {}, network: {{gbps_per_node: {}}}, gpus_per_node: 2, gpu_memory_gib: {}}}",
      any({"2", "4"}), any({"", ", experts: 2, experts_per_token: 1"}),
      any({"transformers", "megatron", "torchtitan", "nanotron"}), any({"4", "12"}),
      any({"", "", ", lengths: {mean: 100, std: 150}, eval_samples: 8",
           ", lengths: {mean: 200, std: 100}, batching: padding-free",
           ", lengths: {mean: 200, std: 100}, batching: packed"}),
      any({"a10g", "h100-sxm"}), any({"2", "4"}), any({"5", "400"}), any({"3", "3.5", "4", "5", "8"}));
  RC_LOG() << yaml;
  const Job job = test::job(yaml);
  const Family family = *rc::gen::elementOf(all_of<Family>());
  PlanSearch plan_search(job);
  Seconds safe = kForever;
  Seconds tight = kForever;
  Count layouts = 0;
  for (const Variant& variant : plan_search.candidates().variants.at(job.framework->name)) {
    enumerate(job_of(job, variant), job.framework, family, [&](const Scenario& scenario) {
      const Layout& layout = scenario.workload.layout;
      if (!variant.strategies[layout.strategy]) return;
      ++layouts;
      const Prediction prediction = predict(scenario);
      Seconds& least = prediction.tight ? tight : safe;
      const Seconds weighed = prediction.time.step * (variant.weight * weight_of(layout, job.cluster->gpus));
      if (prediction.fits() && weighed < least && !tool_refusal(job, scenario)) least = weighed;
    });
  }
  Search& search = plan_search.search(job.framework, family);
  RC_ASSERT(search.effort().layouts == layouts);
  const auto score = [](const std::optional<SearchResult>& found) {
    return (found ? found->score : kForever).value();
  };
  // A call with a limit must leave the rest for the next one.
  search.best({.step = safe / 2});
  RC_ASSERT(score(search.best()) == safe.value());
  if (tight < safe) RC_ASSERT(score(search.best_tight()) == tight.value());
}

TEST(Enumerate, CoversASpaceCountedByHand) {
  // Two GPUs, four sequences, two layers, recomputation none or full. With dp 1 there are three micro-batch
  // sizes. tp 2 has sequence parallelism on or off, and pp 2 one chunk a stage, or two for the 2 sizes that
  // make an even number of micro-batches.
  const Job job = test::job(
      "model: {layers: 2, hidden: 64, heads: 4, ffn: 64, vocab: 64}\ncluster: {gpus: 2}\n"
      "training: {framework: megatron, seq_len: 128, global_batch: 4}\nlayout: {strategy: ddp}");
  int layouts = 0;
  enumerate(job, job.framework, Family::three_d, [&](const Scenario&) { ++layouts; });
  EXPECT_EQ(layouts, 2 * (2 * 3 + 3 + 2));
}

TEST(Plan, KeepsWhatTheJobPins) {
  const Plan result = plan(test::job("model: llama-3.1-8b\nlayout: {micro_batch: 2, strategy: zero3}"));
  EXPECT_EQ(recommended(result).layout.micro_batch, 2);
  EXPECT_EQ(recommended(result).layout.strategy, Strategy::zero3);
  EXPECT_THAT(result.rejected,
              Contains(Field(&Rejection::reason, worded(Eq("is ruled out by the job's layout")))));
}

TEST(Plan, StaysInOneFrameworkAndOffersAFasterOne) {
  const Plan result =
      plan(test::job("model: llama-3.1-70b\ncluster: {node: p4de.24xlarge, nodes: 8}\nlayout: {cp: 1}"));
  for (const Choice& choice : result.choices)
    EXPECT_EQ(choice.forecast.prediction.scenario.workload.framework->name, "transformers");
  EXPECT_THAT(result.frameworks, Contains(Field(&Offer::change, worded(HasSubstr("megatron")))));
}

TEST(Plan, TurnsToAFrameworkThatHasWhatTheJobPins) {
  const Plan result = plan(test::job("model: llama-3.1-8b\nlayout: {pp: 2}"), Extras::none);
  EXPECT_TRUE(recommended(result).framework->default_for_pretraining);
}

TEST(Plan, PrefersTheSimplerFamilyWithinThreePercent) {
  const Plan result = plan(test::job("model: qwen2.5-3b\ntraining: {method: lora}"));
  EXPECT_EQ(recommended(result).layout.strategy, Strategy::ddp);
  for (const Choice& choice : result.choices) {
    EXPECT_GE(choice.forecast.prediction.time.step * 1.03, result.choices[0].forecast.prediction.time.step);
  }
}

TEST(Plan, NeverPrefersATightFit) {
  const std::string yaml = "model: llama-3.2-1b\ntraining: {framework: transformers}\n";
  const Prediction roomy = plan(test::job(yaml)).choices.at(0).forecast.prediction;
  const Plan result = plan(
      test::job(yaml + fmt::format("cluster: {{gpu_memory_gib: {}}}", 1.01 * roomy.memory.device / kGiB)));
  EXPECT_FALSE(result.choices.at(0).forecast.prediction.tight);
  EXPECT_LT(result.choices.at(0).forecast.prediction.memory.device, roomy.memory.device);
}

TEST(Plan, RefusesPinsThatNothingCanKeep) {
  EXPECT_EQ(test::refusal([] { plan(test::job("model: llama-3.1-8b\nlayout:\n  tp: 3")); }),
            "job.yaml:3: layout.tp: 3 does not divide the 8 GPUs. Use 2 or 4.");
}

}  // namespace
}  // namespace meshplan
