#include "planner/search/stage_balance.hpp"

#include <algorithm>

#include "model/training/chunk_ends.hpp"

namespace meshplan {
namespace {

// Uneven stages are one more thing to set, so they must make a step this many times as fast. It is a
// judgement.
constexpr double kWorthUnevenStages = 1.02;

std::vector<Seconds> stage_times(const Workload& workload, const LayoutBound& blocks) {
  const Pipeline pipeline = workload.pipeline();
  const Chunks chunks = split_into_chunks(workload, blocks.work());
  std::vector<Seconds> times(pipeline.stages);
  for (Count chunk = 0; chunk < pipeline.chunks(); ++chunk)
    times[pipeline.stage_of(chunk)] += blocks.totals(chunks[chunk]).time.total();
  return times;
}

// Moves a layer from the slowest stage to the fastest, if that makes the slowest faster.
bool move_a_layer(Workload& workload, const LayoutBound& blocks) {
  const Pipeline pipeline = workload.pipeline();
  const std::vector<Seconds> times = stage_times(workload, blocks);
  const auto slowest = std::ranges::max_element(times);
  // Of equally fast stages, the last holds the fewest activations.
  const auto fastest = std::ranges::min_element(times.rbegin(), times.rend());
  std::vector<Count>& layers = workload.stage_layers;
  const Count from = pipeline.chunk_at(slowest - times.begin(), pipeline.virtual_stages - 1);
  const Count to = pipeline.chunk_at(times.rend() - fastest - 1, pipeline.virtual_stages - 1);
  const bool is_an_end = from == 0 || from == pipeline.chunks() - 1;
  if (layers[from] <= (is_an_end ? 0 : 1)) return false;
  --layers[from];
  ++layers[to];
  return std::ranges::max(stage_times(workload, blocks)) < *slowest;
}

}  // namespace

std::optional<BalancedStages> balance_stages(const Scenario& scenario,
                                             const std::shared_ptr<const LayoutBound>& blocks, Seconds step) {
  // The layers that are recomputed follow the cuts, and `blocks` has them as they are.
  if (scenario.workload.layout.pp == 1 || scenario.workload.layout.recompute_layers) return std::nullopt;
  Scenario trial = scenario;
  trial.workload.stage_layers = layers_of_chunks(scenario.workload);
  std::optional<BalancedStages> best;
  while (move_a_layer(trial.workload, *blocks)) {
    const Simulation simulation(trial, blocks);
    const Seconds own = simulation.time().step;
    if (own >= (best ? best->step : step / kWorthUnevenStages)) continue;
    const MemoryUse memory = simulation.memory();
    if (is_safe(memory, scenario.cluster->node)) best = {trial, memory, own};
  }
  return best;
}

}  // namespace meshplan
