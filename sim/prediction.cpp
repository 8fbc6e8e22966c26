#include "sim/prediction.hpp"

#include "base/messages/forecast.hpp"
#include "sim/cost/kernels.hpp"
#include "sim/notes.hpp"

namespace meshplan {
namespace {

// A smaller saving than this share of the card is within the error of the allocator's replay.
constexpr double kWorthExpanding = 0.02;

// A step that generates was within about this factor of the few that were published.
constexpr double kRolloutError = 2;

// A trace has at most this many passes of a block. Each makes up to twenty spans, and viewers slow down past
// a million.
constexpr Count kMostTracedPasses = 40000;

void note_expandable_segments(const Simulation& simulation, Prediction& prediction) {
  const Node& node = prediction.scenario.cluster->node;
  const MemoryUse& memory = prediction.memory;
  if (prediction.scenario.workload.stack.allocator == Allocator::expandable || is_safe(memory, node) ||
      memory.allocated() > node.gpu.memory)
    return;
  const MemoryUse expanded = simulation.with_waste(simulation.least_memory(), Allocator::expandable);
  if (memory.device - expanded.device > kWorthExpanding * node.gpu.memory)
    prediction.notes.push_back(msg::note_expandable_segments(memory.device - expanded.device,
                                                             Percent{fit_probability(expanded, node)}));
}

}  // namespace

JobKind kind_for_time(const Scenario& scenario) {
  return unmeasured_in(scenario).empty() ? kind_of(scenario.workload) : JobKind::unmeasured;
}

Prediction predict(const Scenario& scenario, const std::optional<MemoryUse>& known) {
  const Workload& workload = scenario.workload;
  const Cluster& cluster = *scenario.cluster;
  Prediction prediction{.scenario = scenario, .counts = count_model(workload)};
  const Simulation simulation(scenario, network_rate(cluster));
  prediction.time = simulation.time();
  const StepRange range =
      range_of(prediction.time.parts, kind_for_time(scenario), cluster.node.gpu.generation.least_error);
  prediction.fastest = range.fastest;
  prediction.slowest = range.slowest;
  if (scenario.rollout) {
    prediction.fastest = prediction.time.step / kRolloutError;
    prediction.slowest = prediction.time.step * kRolloutError;
  }
  prediction.stage_memory = simulation.stage_memory();
  prediction.memory =
      simulation.with_cache(known ? *known : simulation.with_waste(fullest_of(prediction.stage_memory)));
  // Every stage is taken to waste as much as the fullest, which is the only one that is replayed.
  const Bytes waste = prediction.memory.device - prediction.stage_memory[prediction.memory.stage].device;
  for (MemoryUse& stage : prediction.stage_memory) {
    stage.reserved += waste;
    stage.device += waste;
  }
  prediction.limit = limit_of(prediction.memory, cluster.node);
  prediction.fit_probability = fit_probability(prediction.memory, cluster.node);
  prediction.tight = is_tight(prediction.memory, cluster.node);
  const FlopRate peak =
      peak_rate(cluster.node.gpu, linear_dtype(workload.recipe.precision)) * real(cluster.gpus);
  prediction.mfu =
      prediction.counts.flops * real(workload.recipe.global_batch) / (peak * prediction.time.step);
  prediction.notes = notes_on(scenario);
  note_expandable_segments(simulation, prediction);
  return prediction;
}

Recording record_step(const Scenario& scenario) {
  const Workload& workload = scenario.workload;
  const Count period = workload.pipeline().period();
  const Count most =
      std::max<Count>(1, kMostTracedPasses / (2 * std::ssize(workload.model().blocks) * period)) * period;
  return Simulation(scenario, network_rate(*scenario.cluster))
      .record(std::min(workload.micro_batches(), most));
}

}  // namespace meshplan
