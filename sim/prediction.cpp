#include "sim/prediction.hpp"

#include <cmath>

#include "sim/cost/kernels.hpp"
#include "sim/notes.hpp"

namespace meshplan {
namespace {

// Where no measured run is near, the range is assumed to be this many times as wide, in logarithms.
constexpr double kUnmeasuredWidth = 2;

// A step that generates was within about this factor of the few that were published.
constexpr double kRolloutError = 2;

// A trace has at most this many passes of a block. Each makes up to twenty spans, and viewers slow down past
// a million.
constexpr Count kMostTracedPasses = 40000;

}  // namespace

Prediction predict(const Scenario& scenario) {
  const Workload& workload = scenario.workload;
  const Cluster& cluster = *scenario.cluster;
  Prediction prediction{.scenario = scenario, .counts = count_model(workload)};
  const Simulation simulation(scenario, network_rate(cluster));
  prediction.time = simulation.time();
  const double width = unmeasured_in(scenario).empty() ? 1 : kUnmeasuredWidth;
  prediction.fastest = prediction.time.step * std::pow(kFastestShare, width);
  prediction.slowest = prediction.time.step * std::pow(kSlowestShare, width);
  if (scenario.rollout) {
    prediction.fastest = prediction.time.step / kRolloutError;
    prediction.slowest = prediction.time.step * kRolloutError;
  }
  prediction.stage_memory = simulation.stage_memory();
  prediction.memory = fullest_of(prediction.stage_memory);
  prediction.limit = limit_of(prediction.memory, cluster.node);
  prediction.tight = is_tight(prediction.memory, cluster.node);
  const FlopRate peak =
      peak_rate(cluster.node.gpu, linear_dtype(workload.recipe.precision)) * real(cluster.gpus);
  prediction.mfu =
      prediction.counts.flops * real(workload.recipe.global_batch) / (peak * prediction.time.step);
  prediction.notes = notes_on(scenario);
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
