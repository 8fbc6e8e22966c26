#include "planner/capacity/capacity.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "planner/forecast/downtime.hpp"
#include "tests/support/jobs.hpp"

namespace meshplan {
namespace {

ClusterSpace space(const std::string& goal, const std::string& model = "llama-3.2-1b") {
  return read_cluster_space(
      parse_yaml(fmt::format(
                     "model: {}\ntraining: {{seq_len: 1024, global_batch: 96, tokens: 3B}}\ncluster: {{node: "
                     "[g5.12xlarge, g5.xlarge, p4d.24xlarge, p5.48xlarge], nodes: 1-4}}\ngoal: {{{}}}",
                     model, goal),
                 "job.yaml"),
      Catalogue());
}

// What `plan` says of each cluster on its own.
std::vector<RunTotal> every_cluster(const ClusterSpace& all) {
  std::vector<RunTotal> totals;
  for (const Job& kind : all.kinds) {
    for (const Count nodes : all.sizes) {
      const Job job = resized(kind, nodes * kind.cluster->node.gpus);
      const std::optional<SearchResult> found = PlanSearch(job).recommend();
      if (found) totals.push_back(forecast(job, found->scenario).run.value_or(RunTotal()));
    }
  }
  return totals;
}

TEST(Capacity, EqualsBruteForceAndALooserDeadlineIsNeverDearer) {
  for (const char* model : {"llama-3.2-1b", "llama-3.1-8b"}) {
    std::vector<RunTotal> totals = every_cluster(space("", model));
    std::ranges::sort(totals, {}, &RunTotal::time);
    ASSERT_GE(totals.size(), 11U);  // The others have no safe fit.
    Usd cheapest(HUGE_VAL);
    for (const RunTotal& total : totals) {
      cheapest = std::min(cheapest, total.cost.value_or(cheapest));
      const auto by_deadline =
          best_cluster_plan(space(fmt::format("deadline: {}s", total.time.value() + 1), model));
      EXPECT_EQ(by_deadline.value_or(ClusterPlan()).cost, cheapest);
      const Usd budget = total.cost.value_or(Usd()) + Usd(0.01);
      const auto by_budget =
          best_cluster_plan(space(fmt::format("minimize: time, budget_usd: {}", budget.value()), model));
      EXPECT_EQ(
          by_budget.value_or(ClusterPlan()).time,
          std::ranges::find_if(totals, [&](const RunTotal& each) { return each.cost <= budget; })->time);
    }
  }
}

TEST(Capacity, NoClusterBettersTheFrontierByMoreThanItsGap) {
  const std::vector<ClusterPlan> frontier = plan_capacity(space("")).frontier;
  for (const RunTotal& total : every_cluster(space(""))) {
    EXPECT_TRUE(std::ranges::any_of(frontier, [&](const ClusterPlan& plan) {
      return plan.time * (1 - kFrontierGap) <= total.time &&
             plan.ranking_cost * (1 - kFrontierGap) <= total.cost;
    }));
  }
}

TEST(Capacity, IsTheSameOnAnyNumberOfThreadsAndCanBeCancelled) {
  const ClusterSpace open = space("deadline: 3h");
  const Capacity one = plan_capacity(open, {.threads = 1});
  const Capacity five = plan_capacity(open, {.threads = 5});
  EXPECT_EQ(one.chosen.value_or(ClusterPlan()).time, five.chosen.value_or(ClusterPlan()).time);
  EXPECT_EQ(one.effort.simulated, five.effort.simulated);
  std::stop_source source;
  EXPECT_THROW(plan_capacity(open, {[&](Count, Count) { source.request_stop(); }, source.get_token()}),
               Cancelled);
}

// The run, event by event.
double simulate_run(const RunModel& run, double interval, std::mt19937_64& random) {
  std::exponential_distribution<double> until_failure(run.failures_per_second);
  double now = 0;
  double saved = 0;
  while (true) {
    const double failure = now + until_failure(random);
    for (double done = saved; now < failure;) {
      const double steps = std::min(interval, run.steps - done);
      done += steps;
      now += steps * run.step.value();
      if (done == run.steps && now < failure) return now;
      now += run.pause.value();
      if (now + run.lag.value() < failure) saved = done;
    }
    now = failure + run.restart.value();
  }
}

TEST(Downtime, AgreesWithAnEventSimulation) {
  std::mt19937_64 random(3);
  for (const double hours_between : {2.0, 20.0, 200.0}) {
    for (const bool in_background : {false, true}) {
      const RunModel run{20'000,
                         10 * kSecond,
                         (in_background ? 5 : 120) * kSecond,
                         (in_background ? 120 : 0) * kSecond,
                         10 * kMinute,
                         1 / (3600 * hours_between)};
      const Downtime closed = downtime(run, best_interval(run));
      std::vector<double> times(4000);
      for (double& time : times) time = simulate_run(run, closed.interval, random);
      std::ranges::sort(times);
      const double plain = run.steps * run.step.value();
      const double delay = std::reduce(times.begin(), times.end()) / 4000 - plain;
      EXPECT_NEAR(closed.mean.value() - plain, delay, 0.05 * delay) << hours_between;
      EXPECT_NEAR(closed.median.value() / times[2000], 1, 0.005);
      EXPECT_NEAR(closed.p90.value() / times[3600], 1, 0.005);
    }
  }
}

TEST(Downtime, TheBestIntervalIsYoungs) {
  // sqrt(2 x 60 s x 24 h) = 3,220 s.
  EXPECT_NEAR(best_interval({1e6, kSecond, kMinute, {}, 10 * kMinute, 1 / 86400.0}), 3220, 150);
}

TEST(Downtime, HasLlama3sFailures) {
  // arXiv 2407.21783: 419 unplanned stops in 54 days on 16,384 H100s, with over 90% of the time spent
  // training.
  const Job job = test::job(
      "model: llama-3.1-405b\ntraining: {framework: megatron, seq_len: 8192, global_batch: 2048, tokens: "
      "15T}\n"
      "cluster: {node: dgx-h100, nodes: 2048}\nlayout: {strategy: zero1, tp: 8, pp: 16}\nrun: {checkpoint: "
      "async}");
  const RunTotal run = forecast(job, plain_scenario(job)).run.value_or(RunTotal());
  EXPECT_NEAR(run.downtime.failures / (run.downtime.mean / kDay) * 54, 419, 30);
  EXPECT_GT(run.goodput(), 0.9);
  EXPECT_LT(run.goodput(), 0.96);
  // An fp32 weight and two moments.
  EXPECT_NEAR(run.checkpoint.size.value() / 405.85e9, 12, 0.01);
}

}  // namespace
}  // namespace meshplan
