#include "planner/search/rollout_search.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "model/arch/divisors.hpp"
#include "planner/search/plan_search.hpp"

namespace meshplan {
namespace {

// A colocated engine is tried with these shares, and a server with these eighths of the cluster.
constexpr std::array kShares{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8};
constexpr std::array<Count, 6> kEighths{1, 2, 3, 4, 6, 7};

// A later split takes more from the trainer, so it must be faster by this share. It is a judgement.
constexpr double kWorthTaking = 0.01;

std::vector<Rollout> splits_of(const Rollout& given, const Cluster& cluster) {
  std::vector<Rollout> splits;
  if (given.engine.value_or(RolloutEngine::colocate) == RolloutEngine::colocate && !given.gpus) {
    for (const double share : kShares) {
      Rollout& split = splits.emplace_back(given);
      split.engine = RolloutEngine::colocate;
      split.gpu_memory_utilization = given.gpu_memory_utilization.value_or(share);
      if (given.gpu_memory_utilization) break;
    }
  }
  if (given.engine.value_or(RolloutEngine::server) != RolloutEngine::server) return splits;
  std::set<Count> sizes;
  for (const Count eighths : kEighths) {
    const Count gpus = std::max<Count>(1, cluster.gpus * eighths / 8);
    // A trainer on several nodes takes them whole.
    sizes.insert(given.gpus.value_or(
        cluster.nodes() > 1 ? ceil_div(gpus, cluster.node.gpus) * cluster.node.gpus : gpus));
  }
  for (const Count gpus : sizes) {
    Rollout& split = splits.emplace_back(given);
    split.engine = RolloutEngine::server;
    split.gpus = gpus;
  }
  return splits;
}

// The engine's tp changes nothing for the trainer, so the one that generates fastest is best.
std::optional<Rollout> with_fastest_tp(Job job, const Rollout& split) {
  const Count gpus = split.gpus.value_or(job.cluster->gpus);
  const Bytes memory = job.cluster->node.gpu.memory;
  std::optional<Rollout> best;
  Seconds fastest = kForever;
  for (const Count tp : divisors(std::gcd(gpus, job.model.architecture->splits.heads))) {
    job.recipe.rollout = split;
    job.recipe.rollout.tp = split.tp.value_or(tp);
    const Scenario scenario = scenario_of(job, home_framework(job), {});
    const RolloutCost& cost = *scenario.rollout;
    const Bytes given = scenario.workload.recipe.rollout.gpu_memory_utilization.value_or(1) * memory;
    if (cost.problem || cost.memory > given || cost.generation >= fastest * (1 - kWorthTaking)) continue;
    fastest = cost.generation;
    best = job.recipe.rollout;
  }
  return best;
}

}  // namespace

Job with_best_rollout(const Job& job, const std::stop_token& stop) {
  if (!job.recipe.generates() || job.recipe.rollout.engine == RolloutEngine::transformers) return job;
  const FrameworkCandidates candidates(job);
  std::optional<SearchResult> best;
  Job chosen = job;
  for (const Rollout& split : splits_of(job.recipe.rollout, *job.cluster)) {
    const std::optional<Rollout> rollout = with_fastest_tp(job, split);
    if (!rollout) continue;
    Job trial = job;
    trial.recipe.rollout = *rollout;
    std::optional<SearchResult> found =
        PlanSearch(trial, candidates, stop).recommend_under(best && !best->tight ? best->step : kForever);
    if (!found || (best && !found->beats(*best))) continue;
    best = std::move(found);
    best->step = best->step * (1 - kWorthTaking);
    chosen = std::move(trial);
  }
  return chosen;
}

}  // namespace meshplan
