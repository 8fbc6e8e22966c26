#include "planner/forecast/whole_run.hpp"

#include <cmath>

#include "base/messages/forecast.hpp"
#include "base/text.hpp"
#include "model/ops/counts.hpp"
#include "model/training/micro_batches.hpp"
#include "sim/simulation.hpp"

namespace meshplan {
namespace {

// A node is assumed to write to shared or object storage at this rate, unless its network is slower.
constexpr ByteRate kStoragePerNode = 1 * kGBPerSecond;

// Assumed: a trainer takes the first for its imports, its CUDA context and its communicators, torch.compile
// the second for a transformer's layers with a cold cache, and vLLM the third for its profile and CUDA
// graphs.
constexpr Seconds kLaunch = 30 * kSecond;
constexpr Seconds kCompilation = 60 * kSecond;
constexpr Seconds kEngineStart = 90 * kSecond;

// Models are published in 16 bits.
constexpr Bytes kStoredWeight{2};

Checkpoint checkpoint_of(const Job& job, const Workload& workload) {
  const Bytes size = checkpoint_size(workload);
  const Seconds write = size / storage_rate(job);
  if (job.run.checkpoint == CheckpointMode::sync) return {size, write, write};
  return {size, write, size / (job.cluster->node.gpu.pcie_rate * real(job.cluster->gpus))};
}

double failures_per_second(const Job& job) {
  const Cluster& cluster = *job.cluster;
  if (cluster.node.gpu.is_cpu) return 0;
  const double interruptions = job.spot ? real(cluster.nodes()) / job.run.node_hours_per_interruption : 0;
  return (real(cluster.gpus) / job.run.gpu_hours_per_failure + interruptions) / (kHour / kSecond);
}

Seconds loading_time(const Job& job) {
  if (!job.run.loader_samples_per_second) return {};
  return Seconds(real(job.recipe.global_batch) /
                 (*job.run.loader_samples_per_second * real(job.cluster->nodes())));
}

Seconds reading_time(const Job& job) {
  const std::optional<Bytes> each = sample_bytes(job);
  return job.run.data_rate && each ? *each * real(job.recipe.global_batch) / *job.run.data_rate : Seconds();
}

// Every node reads all of the weights, unless each rank reads only its shard.
Seconds startup_of(const Job& job, const Workload& workload) {
  if (job.run.startup) return *job.run.startup;
  if (job.cluster->node.gpu.is_cpu) return {};
  const Recipe& recipe = workload.recipe;
  Seconds time = kLaunch;
  if (workload.stack.compiles && workload.stack.fused_kernels) time += kCompilation;
  if (recipe.generates() && recipe.rollout.engine != RolloutEngine::transformers) time += kEngineStart;
  if (recipe.task == TaskKind::pretrain && recipe.method == Method::full) return time;
  const double readers = workload.stack.loading == Loading::shards ? 1 : real(job.cluster->nodes());
  return time + readers * parameters_of_all_modules(workload) * kStoredWeight / storage_rate(job);
}

// An evaluation is the forward passes of steps over its samples, and whatever those wait for.
Seconds evaluation_of(const RunLength& length, double steps, Scenario scenario) {
  Workload& workload = scenario.workload;
  Recipe& recipe = workload.recipe;
  const Evaluation evaluation = recipe.evaluation;
  if (evaluation.samples == 0) return {};
  const double passes =
      evaluation.every ? std::floor(steps / real(*evaluation.every)) : std::ceil(length.epochs);
  const double items = real(evaluation.samples) / samples_per_item(recipe);
  const Seconds generation =
      scenario.rollout ? scenario.rollout->generation * (items / real(recipe.global_batch)) : Seconds();
  const Layout& layout = workload.layout;
  workload.layout.micro_batch = evaluation_batch(workload);
  recipe.global_batch = layout.micro_batch * workload.mesh().dp();
  recipe.evaluation = {};
  const ByteRate rate = network_rate(*scenario.cluster);
  const BlockTotals blocks = LayoutBound(scenario, rate).whole();
  const StepCosts costs(scenario, rate);
  const Seconds gather = costs.rules.sharding().weights ? costs.gather(blocks.shards).longest() : Seconds();
  const Seconds each =
      std::max({blocks.time[Pass::forward], blocks.host[Pass::forward], gather}) / real(layout.pp);
  const double batches = std::ceil(items / real(recipe.global_batch));
  return passes * (generation + (batches + real(layout.pp - 1)) * each);
}

// The last step may have fewer samples than the others.
double tokens_of(const RunLength& length, const Recipe& recipe, double steps) {
  const double items = length.unit == LengthUnit::samples
                           ? real(length.amount) * length.epochs / samples_per_item(recipe)
                           : steps * real(recipe.global_batch);
  return items * real_tokens_per_item(recipe);
}

}  // namespace

ByteRate storage_rate(const Job& job) {
  if (job.run.storage_rate) return *job.run.storage_rate;
  const Node& node = job.cluster->node;
  const ByteRate all =
      node.storage_rate.value_or(std::min(kStoragePerNode, node.network.rate)) * real(job.cluster->nodes());
  // It is rounded up to whole MB/s, so that the resolved job can repeat it exactly.
  return std::ceil(all / kGBPerSecond * 1000) / 1000 * kGBPerSecond;
}

Seconds step_with_input(const Job& job, Seconds step) {
  return std::max({step, loading_time(job), reading_time(job)});
}

RunTotal run_total(const Job& job, const RunLength& length, const Scenario& scenario, Seconds step,
                   Seconds slowest) {
  const Workload& workload = scenario.workload;
  RunTotal run{.steps = steps_of(length, job.recipe), .checkpoint = checkpoint_of(job, workload)};
  run.tokens = tokens_of(length, job.recipe, run.steps);
  run.startup = startup_of(job, workload);
  run.evaluation = evaluation_of(length, run.steps, scenario);
  const bool in_background = job.run.checkpoint == CheckpointMode::async;
  const RunModel model{.steps = run.steps,
                       .step = step_with_input(job, step),
                       .pause = run.checkpoint.pause,
                       .lag = in_background ? run.checkpoint.write : Seconds(),
                       .restart = job.run.restart + run.checkpoint.write,
                       .failures_per_second = failures_per_second(job)};
  run.downtime =
      downtime(model, job.run.checkpoint_interval ? std::round(*job.run.checkpoint_interval / model.step)
                                                  : best_interval(model));
  run.interval = run.downtime.interval * model.step;
  run.training = run.steps * step;
  const Seconds besides = run.startup + run.evaluation;
  run.time = besides + run.downtime.median;
  // Bad luck and a wrong forecast are independent, so their margins add in quadrature.
  const Seconds error = (run.time - run.startup) * (step_with_input(job, slowest) / model.step - 1);
  run.time_p90 =
      run.time + Seconds(std::hypot(error.value(), (run.downtime.p90 - run.downtime.median).value()));
  if (const std::optional<Price>& price = job.price()) {
    run.cost = price->rate * run.time * real(job.cluster->nodes());
    run.cost_p90 = price->rate * run.time_p90 * real(job.cluster->nodes());
  }
  return run;
}

std::optional<Message> input_note(const Job& job, Seconds step) {
  const Seconds fed = step_with_input(job, step);
  if (fed <= step) return std::nullopt;
  const auto shortage = [&](const auto& note, double given) {
    return note(format_number(given), format_number(given * (fed / step)), fed, step);
  };
  if (job.run.loader_samples_per_second && fed == loading_time(job))
    return shortage(msg::note_slow_loader, *job.run.loader_samples_per_second);
  return shortage(msg::note_slow_storage, job.run.data_rate.value_or(ByteRate()) / kGBPerSecond);
}

}  // namespace meshplan
