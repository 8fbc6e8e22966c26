#include "sim/cost/rollout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/messages/common.hpp"
#include "base/messages/layout.hpp"
#include "base/messages/tasks.hpp"
#include "model/arch/divisors.hpp"
#include "sim/cost/collectives.hpp"
#include "sim/cost/completions.hpp"
#include "sim/cost/decoding.hpp"

namespace meshplan {
namespace {

// This is the default of vLLM's gpu_memory_utilization.
constexpr double kServerShare = 0.9;
// This is vLLM's max_num_seqs on a large GPU.
constexpr double kMostAtOnce = 1024;
// Assumed: an engine takes this for its activations and CUDA graphs, before it sizes its cache.
constexpr Bytes kEngineScratch = kGiB;
// Assumed: by default, the weights leave the cache at least the rest of the engine's share.
constexpr double kWeightsShare = 0.7;
// Decoding is summed over this many stretches of positions, unless the batch never thins out.
constexpr int kStretches = 6;

// A settled rollout, without the optionals.
struct Settled {
  explicit Settled(const Workload& workload)
      : given(workload.recipe.rollout),
        gpus(engine == RolloutEngine::server ? given.gpus.value_or(1) : workload.gpus) {}

  const Rollout& given;
  RolloutEngine engine = given.engine.value_or(RolloutEngine::colocate);
  Count prompt = given.prompt_len.value_or(1);
  double cap = real(given.completion_len.value_or(1));
  double mean = std::min(cap, given.mean_completion_len.value_or(cap));
  double share = given.gpu_memory_utilization.value_or(1);
  Count tp = given.tp.value_or(1);
  Count gpus;  // These generate.
};

Bytes least_for(const Decoder& decoder, const Settled& rollout) {
  return decoder.weights() + kEngineScratch + decoder.cache(real(rollout.prompt) + rollout.cap);
}

double whole_percent_above(double share) { return std::ceil(share * 100) / 100; }

// transformers decodes its whole batch, padding and all, until the longest completion ends.
void price_in_trainer(RolloutCost& cost, const Workload& workload, const Cluster& cluster) {
  const Settled rollout(workload);
  const ByteRate rate = network_rate(cluster);
  const Decoder decoder(workload, cluster, rate);
  const double completions = real(workload.recipe.global_batch);
  const double batch = std::ceil(completions / real(rollout.gpus));
  const double longest = CompletionLengths(rollout.mean, rollout.cap).longest(completions);
  Seconds step = decoder.step(batch, real(rollout.prompt) + longest / 2);
  cost.at_once = static_cast<Count>(batch);
  cost.memory = batch * decoder.cache(real(rollout.prompt) + rollout.cap) +
                decoder.prefill_scratch(batch, rollout.prompt);
  if (sharding_of(workload).weights && workload.gpus > 1) {
    const Seconds gather = collective_cost(Collective::all_gather, decoder.weights(),
                                           route_of(cluster, Group{workload.gpus, 1}, rate), cluster.node.gpu)
                               .duration;
    // TRL has ZeRO-3 gather the whole model once. FSDP gathers each layer for every token.
    if (workload.stack.master == MasterWeights::shards) {
      step = std::max(step, gather);
    } else {
      cost.generation = gather;
      cost.memory += decoder.weights();
    }
  }
  cost.generation += decoder.prefill(batch, rollout.prompt) + longest * step;
}

// An engine fills the place of each completion that ends, while any is waiting. Then the batch thins out, and
// the step waits for the longest completion of all.
void price_in_engine(RolloutCost& cost, const Workload& workload, const Cluster& cluster) {
  const Settled rollout(workload);
  const Decoder decoder(workload, cluster, network_rate(cluster));
  const Bytes given = rollout.share * cluster.node.gpu.memory;
  const Bytes least = least_for(decoder, rollout);
  if (given < least && least <= kServerShare * cluster.node.gpu.memory) {
    cost.problem = {"training.rollout.gpu_memory_utilization", rollout.share,
                    msg::rollout_share_too_small(given, least),
                    msg::rollout_raise_share(whole_percent_above(least / cluster.node.gpu.memory))};
  }
  cost.memory = std::max(given, least);
  cost.weights = decoder.weights() * real(rollout.tp);
  cost.tensors = decoder.tensors();

  const double prompt = real(rollout.prompt);
  const double copies = real(std::max<Count>(1, rollout.gpus / rollout.tp));
  const double each = std::ceil(real(workload.recipe.global_batch) / copies);
  // The completions of one prompt share its prefill, and its part of the cache.
  const double sharing = std::min(each, real(rollout.given.generations.value_or(1)));
  const Bytes sequence = decoder.cache(prompt + rollout.mean) - decoder.cache(prompt) * (1 - 1 / sharing);
  cost.cache = cost.memory - decoder.weights() - kEngineScratch;
  const double batch =
      std::clamp(std::floor(cost.cache / std::max(sequence, kByte)), 1.0, std::min(each, kMostAtOnce));
  cost.at_once = static_cast<Count>(batch);
  cost.generation = decoder.prefill(each / sharing, rollout.prompt);
  if (each > batch)
    cost.generation += (each / batch - 1) * rollout.mean * decoder.step(batch, prompt + rollout.mean / 2);
  const CompletionLengths lengths(rollout.mean, rollout.cap);
  const int stretches = rollout.mean < rollout.cap ? kStretches : 1;
  const double stretch = lengths.longest(batch * copies) / stretches;
  for (int i = 0; i < stretches; ++i) {
    const double position = (i + 0.5) * stretch;
    cost.generation +=
        stretch * decoder.step(std::max(1.0, batch * lengths.surviving(position)), prompt + position);
  }
}

std::optional<Problem> check_engine(const Workload& workload, const Cluster& cluster) {
  const Settled rollout(workload);
  const auto means_nothing = [&](const char* key) {
    return Problem{key, Message(), msg::rollout_key_needs_engine(rollout.engine), msg::remove_it};
  };
  if (rollout.engine != RolloutEngine::server && rollout.given.gpus)
    return means_nothing("training.rollout.gpus");
  if (rollout.engine == RolloutEngine::transformers) {
    if (rollout.tp > 1) return means_nothing("training.rollout.tp");
    if (rollout.given.gpu_memory_utilization) return means_nothing("training.rollout.gpu_memory_utilization");
  }
  if (rollout.engine == RolloutEngine::server && rollout.gpus >= cluster.gpus) {
    return Problem{"training.rollout.gpus", rollout.gpus, msg::rollout_leaves_no_trainer(cluster.gpus),
                   msg::rollout_use_fewer_gpus};
  }
  for (const auto& [whole, what] : {std::pair{rollout.gpus, Message(msg::whole_engine_gpus)},
                                    {workload.model().splits.heads, Message(msg::whole_heads)}}) {
    if (whole % rollout.tp != 0)
      return Problem{"training.rollout.tp", rollout.tp, msg::does_not_divide(whole, what),
                     msg::use(nearest_divisors(whole, rollout.tp))};
  }
  return std::nullopt;
}

// Where a job leaves it open, a server takes half of the cluster.
Count server_gpus(const Rollout& rollout, Count gpus) {
  return rollout.gpus.value_or(std::max<Count>(1, gpus / 2));
}

RolloutEngine engine_of(const Rollout& rollout) {
  return rollout.engine.value_or(rollout.gpus ? RolloutEngine::server : RolloutEngine::colocate);
}

}  // namespace

Count training_gpus(const Rollout& rollout, Count gpus) {
  return engine_of(rollout) == RolloutEngine::server ? std::max<Count>(1, gpus - server_gpus(rollout, gpus))
                                                     : gpus;
}

Rollout settled_rollout(const Workload& workload, const Cluster& cluster) {
  Workload trial = workload;
  Rollout& rollout = trial.recipe.rollout;
  const Rollout& given = workload.recipe.rollout;
  rollout.engine = engine_of(given);
  rollout.mean_completion_len = given.mean_completion_len.value_or(Settled(trial).cap);
  rollout.generations = workload.recipe.generations();
  if (rollout.engine == RolloutEngine::transformers || !workload.model().is_transformer()) return rollout;
  const bool is_server = rollout.engine == RolloutEngine::server;
  if (is_server) rollout.gpus = server_gpus(given, cluster.gpus);
  if (given.tp && given.gpu_memory_utilization) return rollout;
  const double share =
      given.gpu_memory_utilization.value_or(is_server ? kServerShare : workload.stack.engine_share);
  const Bytes memory = cluster.node.gpu.memory;
  const std::vector<Count> degrees =
      given.tp ? std::vector{*given.tp}
               : divisors(std::gcd(Settled(trial).gpus, workload.model().splits.heads));
  double wanted = share;
  for (const Count tp : degrees) {
    rollout.tp = tp;
    const Decoder decoder(trial, cluster, nominal_network_rate(cluster.node));
    wanted = std::max(decoder.weights() / kWeightsShare, least_for(decoder, Settled(trial))) / memory;
    if (wanted <= share) break;
  }
  rollout.gpu_memory_utilization = given.gpu_memory_utilization.value_or(
      std::max(share, std::min(kServerShare, whole_percent_above(wanted))));
  return rollout;
}

RolloutCost price_rollout(const Workload& workload, const Cluster& cluster) {
  RolloutCost cost{.problem = check_engine(workload, cluster)};
  if (cost.problem || !workload.model().is_transformer() ||
      !cluster.node.gpu.peak[linear_dtype(workload.recipe.precision)])
    return cost;
  (workload.recipe.rollout.engine == RolloutEngine::transformers ? price_in_trainer : price_in_engine)(
      cost, workload, cluster);
  return cost;
}

bool offloads_for_rollout(const Workload& workload) {
  return workload.stack.offloads_for_rollout && workload.recipe.rollout.engine == RolloutEngine::colocate;
}

TimeParts rollout_time(const Scenario& scenario, Bytes resting) {
  TimeParts parts;
  if (!scenario.rollout) return parts;
  const RolloutCost& cost = *scenario.rollout;
  const Workload& workload = scenario.workload;
  const Cluster& cluster = *scenario.cluster;
  const Layout& layout = workload.layout;
  parts[TimePart::generation] = cost.generation;
  if (workload.recipe.rollout.engine == RolloutEngine::transformers) return parts;
  // The trainer makes each tensor whole in turn, and hands it over.
  const ByteRate rate = network_rate(cluster);
  const auto each_tensor = [&](Collective collective, Count ranks) {
    const Bytes tensor = cost.weights / real(cost.tensors);
    const Seconds time =
        collective_cost(collective, tensor, route_of(cluster, Group{ranks, 1}, rate), cluster.node.gpu)
            .duration;
    return real(cost.tensors) * time;
  };
  Seconds& sync = parts[TimePart::weight_sync];
  sync = real(cost.tensors) * cluster.node.host_slowdown * workload.stack.collective_launch;
  const Count holders = sharding_of(workload).weights
                            ? workload.gpus
                            : layout.pp * std::max(layout.tp, layout.ep * layout.expert_tp);
  if (holders > 1) sync += each_tensor(Collective::all_gather, holders);
  if (workload.gpus < cluster.gpus) sync += each_tensor(Collective::broadcast, cluster.gpus);
  // The state leaves and comes back.
  if (offloads_for_rollout(workload)) sync += 2 * resting / host_copy_rate(cluster);
  return parts;
}

Bytes held_by_engine(const Scenario& scenario) {
  const Workload& workload = scenario.workload;
  const bool stays =
      workload.recipe.rollout.engine == RolloutEngine::colocate && !workload.stack.engine_sleeps;
  return scenario.rollout && stays ? scenario.rollout->memory : Bytes();
}

MemoryParts while_generating(const Scenario& scenario, const MemoryParts& resting) {
  const bool is_server = scenario.workload.recipe.rollout.engine == RolloutEngine::server;
  // A server takes its share whatever it needs, so its GPUs matter only where that is not enough.
  if (is_server && scenario.rollout->memory <= scenario.cluster->node.gpu.memory * kServerShare) return {};
  MemoryParts parts = is_server || offloads_for_rollout(scenario.workload) ? MemoryParts() : resting;
  parts[MemoryPart::rollout] = scenario.rollout->memory;
  return parts;
}

}  // namespace meshplan
