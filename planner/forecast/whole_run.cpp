#include "planner/forecast/whole_run.hpp"

#include <cmath>

#include "base/messages/forecast.hpp"
#include "base/text.hpp"
#include "model/ops/counts.hpp"

namespace meshplan {
namespace {

// A node is assumed to write to shared or object storage at this rate, unless its network is slower.
constexpr ByteRate kStoragePerNode = 1 * kGBPerSecond;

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

}  // namespace

double steps_of(const RunLength& length, const Recipe& recipe) {
  const double batch = real(recipe.global_batch);
  switch (length.unit) {
    case LengthUnit::tokens: return std::ceil(real(length.amount) / (batch * real(recipe.seq_len)));
    case LengthUnit::samples: return std::ceil(real(length.amount) * length.epochs / batch);
    case LengthUnit::steps: break;
  }
  return real(length.amount);
}

ByteRate storage_rate(const Job& job) {
  if (job.run.storage_rate) return *job.run.storage_rate;
  const ByteRate all = std::min(kStoragePerNode, job.cluster->node.network.rate) * real(job.cluster->nodes());
  // It is rounded up to whole MB/s, so that the resolved job can repeat it exactly.
  return std::ceil(all / kGBPerSecond * 1000) / 1000 * kGBPerSecond;
}

Seconds step_with_input(const Job& job, Seconds step) {
  return std::max({step, loading_time(job), reading_time(job)});
}

RunTotal run_total(const Job& job, const RunLength& length, const Workload& workload, Seconds step,
                   Seconds slowest) {
  RunTotal run{.steps = steps_of(length, job.recipe), .checkpoint = checkpoint_of(job, workload)};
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
  run.time = run.downtime.median;
  // Bad luck and a wrong forecast are independent, so their margins add in quadrature.
  const Seconds error = run.time * (step_with_input(job, slowest) / model.step - 1);
  run.time_p90 = run.time + Seconds(std::hypot(error.value(), (run.downtime.p90 - run.time).value()));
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
