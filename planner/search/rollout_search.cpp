#include "planner/search/rollout_search.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "model/arch/divisors.hpp"
#include "sim/cost/rollout.hpp"

namespace meshplan {
namespace {

// A colocated engine is tried with these shares, and a server with these eighths of the cluster.
constexpr std::array kShares{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8};
constexpr std::array<Count, 6> kEighths{1, 2, 3, 4, 6, 7};

// A later split takes more from the trainer, so it must be faster by this share. It is a judgement.
constexpr double kWorthTaking = 0.01;

// What an engine takes beside its weights is only assumed, so a split must leave its cache this much.
constexpr Bytes kLeastCache = 2 * kGiB;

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

struct Generating {
  Rollout rollout;
  Seconds time;
};

// The engine's tp changes nothing for the trainer, so the one that generates fastest is best.
std::optional<Generating> with_fastest_tp(Job job, const Rollout& split,
                                          const FrameworkCandidates& candidates) {
  const Count gpus = split.gpus.value_or(job.cluster->gpus);
  const Bytes memory = job.cluster->node.gpu.memory;
  std::optional<Generating> best;
  for (const Count tp :
       split.tp ? std::vector{*split.tp} : divisors(std::gcd(gpus, job.model.architecture->splits.heads))) {
    job.recipe.rollout = split;
    job.recipe.rollout.tp = tp;
    const Scenario scenario = scenario_of(job, candidates.eligible.front(), {});
    const RolloutCost& cost = *scenario.rollout;
    const Bytes given = scenario.workload.recipe.rollout.gpu_memory_utilization.value_or(1) * memory;
    if (cost.problem || cost.memory > given || cost.cache < kLeastCache) continue;
    if (!best || cost.generation < best->time * (1 - kWorthTaking))
      best = {job.recipe.rollout, cost.generation};
  }
  return best;
}

// No split generates faster than an engine with all of every GPU.
Seconds least_generation(const Job& job, const FrameworkCandidates& candidates) {
  Rollout whole = job.recipe.rollout;
  whole.engine = RolloutEngine::colocate;
  whole.gpu_memory_utilization = 1;
  whole.gpus = whole.tp = std::nullopt;
  const std::optional<Generating> best = with_fastest_tp(job, whole, candidates);
  return best ? best->time * (1 - kWorthTaking) : Seconds();
}

bool has_engine(const Job& job) {
  return job.recipe.generates() && job.recipe.rollout.engine != RolloutEngine::transformers;
}

}  // namespace

std::optional<Job> with_best_rollout(const Job& job, const FrameworkCandidates& candidates, Seconds limit,
                                     const std::stop_token& stop) {
  if (!has_engine(job)) return job;
  const Seconds generation = least_generation(job, candidates);
  const auto least_training = [&](const Rollout& split) {
    Cluster rest = *job.cluster;
    rest.gpus = training_gpus(split, rest.gpus);
    return candidates.least_step(job, rest);
  };
  if (limit < kForever && generation + least_training({}) > limit) return std::nullopt;
  std::optional<SearchResult> best;
  Job chosen = job;
  Seconds with_less = kForever;  // A colocated engine took this with a smaller share.
  for (const Rollout& split : splits_of(job.recipe.rollout, *job.cluster)) {
    const Seconds to_beat = best && !best->tight ? std::min(limit, best->step) : limit;
    // A larger share only crowds the trainer, unless it generates faster.
    const Seconds to_generate = split.gpus ? kForever : with_less * (1 - kWorthTaking);
    if (generation >= to_generate * (1 - kWorthTaking) || generation + least_training(split) >= to_beat)
      continue;
    const std::optional<Generating> generating = with_fastest_tp(job, split, candidates);
    if (!generating || generating->time >= to_generate) continue;
    if (!split.gpus) with_less = generating->time;
    Job trial = job;
    trial.recipe.rollout = generating->rollout;
    std::optional<SearchResult> found = PlanSearch(trial, candidates, stop).recommend_under(to_beat);
    if (!found || (best && !found->beats(*best))) continue;
    best = std::move(found);
    best->step = best->step * (1 - kWorthTaking);
    chosen = std::move(trial);
  }
  return chosen;
}

Job with_best_rollout(const Job& job, const std::stop_token& stop) {
  return has_engine(job) ? with_best_rollout(job, FrameworkCandidates(job), kForever, stop).value_or(job)
                         : job;
}

}  // namespace meshplan
