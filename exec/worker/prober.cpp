#include "exec/worker/prober.hpp"

#include <ATen/ops/tensor.h>

#include <algorithm>

namespace meshplan::worker {
namespace {

// Short calls are repeated until a sample is long enough for the clock, but not so often that a GPU's queue
// of launches fills.
constexpr Seconds kShortestSample = kMillisecond;
constexpr Count kMostCalls = 32;

constexpr Count kFewestSamples = 3;
constexpr Count kBatches = 5;
// One call warms up, and one shows how long a call takes.
constexpr Count kUntimedCalls = 2;

// A probe's slot is spent in about this many rounds, with a look at the clock after each.
constexpr double kRounds = 4;

// This is a few milliseconds of work on a GPU, during which the host queues the calls. Without it, small
// kernels would show the host's pace.
constexpr Gemm kHeadStart{.m = 4096, .n = 4096, .k = 2048, .dtype = Dtype::fp32};

// A process is often kept waiting by the scheduler, and a step pays for every such wait. The median of single
// samples would leave them out, and that of a few long batches does not.
std::vector<double> batch_means(const std::vector<double>& times) {
  const Count batches = std::min(kBatches, std::ssize(times));
  std::vector<double> means(batches);
  for (Count i = 0; i < std::ssize(times); ++i)
    means[i % batches] += times[i] / real(ceil_div(std::ssize(times) - i % batches, batches));
  return means;
}

double quantile(const std::vector<double>& sorted, double share) {
  const double position = share * real(std::ssize(sorted) - 1);
  const auto below = static_cast<Count>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, std::ssize(sorted) - 1)],
                   position - real(below));
}

}  // namespace

Prober::Prober(const ProbeRequest& request, const RankConfig& config, Device& device, Watchdog& watchdog,
               const StorePtr& store)
    : request_(request),
      rank_(config.rank),
      device_(device),
      watchdog_(watchdog),
      connector_(request.transport, request.timeout, config, store),
      world_(connector_.connect("world", config.rank, request.ranks)),
      calls_(request, config.rank, device, connector_),
      head_start_(request.device == DeviceKind::cuda ? calls_.make(kHeadStart) : Call()) {}

void Prober::run() {
  mean({});
  start_ = std::chrono::steady_clock::now();
  const double count = real(std::ssize(request_.series));
  double finished = 0;
  Seconds now;
  for (const ProbeSeries& series : request_.series) {
    // What a series leaves unspent goes to those after it.
    const Seconds end = now + (request_.budget - now) / (count - finished);
    const Count size = std::ssize(series.probes);
    for (Count done = 0; done < size;) {
      const Timing timing = measure(series.probes[done], (end - now) / real(size - done));
      now = elapsed();
      const bool has_time = real(kUntimedCalls + kFewestSamples) * kProbeGrowth * timing.time < end - now;
      done = has_time ? done + 1 : size;
      if (rank_ != 0) continue;
      watchdog_.report({.kind = Event::Kind::probed,
                        .message = series.label,
                        .probe = {timing, (finished + real(done) / real(size)) / count, device_.versions()}});
    }
    ++finished;
  }
}

Timing Prober::measure(const Probe& probe, Seconds slot) {
  watchdog_.tick(std::holds_alternative<GroupCall>(probe));
  const auto began = std::chrono::steady_clock::now();
  const Call call = calls_.make(probe);
  const Seconds once = Seconds(sample(probe, call, kUntimedCalls, 1).back()) * call.times;
  const auto calls = static_cast<Count>(std::clamp(kShortestSample / once, 1.0, real(kMostCalls)));
  std::vector<double> times;
  Seconds spent(mean({since(began).value()}).front());
  for (Count samples = kFewestSamples; samples > 0;) {
    const std::vector<double> more = sample(probe, call, samples, calls);
    times.insert(times.end(), more.begin(), more.end());
    const Seconds before = std::exchange(spent, Seconds(mean({since(began).value()}).front()));
    samples = static_cast<Count>(std::min(slot / kRounds, slot - spent) / (spent - before) * real(samples));
  }
  if (request_.device == DeviceKind::cpu) times = batch_means(times);
  std::ranges::sort(times);
  // The spread is the interquartile range over the median.
  const double median = quantile(times, 0.5);
  return {probe, Seconds(median), (quantile(times, 0.75) - quantile(times, 0.25)) / median};
}

// Each sample is the seconds that the probe takes once.
std::vector<double> Prober::sample(const Probe& probe, const Call& call, Count samples, Count calls) {
  const bool on_host = std::holds_alternative<Launches>(probe);
  const bool is_collective = std::holds_alternative<GroupCall>(probe);
  std::vector<double> times(samples);
  if (!call.run) return mean(times, 0);
  for (double& time : times) {
    watchdog_.tick(is_collective);
    if (head_start_.run && !on_host) head_start_.run();
    // On a GPU this one brings the ranks' streams into step after their head starts.
    if (head_start_.run && is_collective) call.run();
    device_.mark();
    const auto began = std::chrono::steady_clock::now();
    for (Count i = 0; i < calls; ++i) call.run();
    const Seconds issued = since(began);
    device_.mark();
    const Seconds done = device_.take_marks().back();
    time = (on_host ? issued : done).value() / (real(calls) * call.times);
  }
  // GPUs that lag have a constant of their own. Processes lag as the machine's other work comes and goes.
  return request_.device == DeviceKind::cpu && !is_collective ? slowest(times) : mean(times);
}

std::vector<double> Prober::slowest(const std::vector<double>& values) {
  watchdog_.tick(true);
  const Tensor all = at::zeros({request_.ranks, std::ssize(values)}, at::kDouble);
  all[rank_].copy_(at::tensor(values, at::kDouble));
  world_.all_reduce(all);
  const Tensor most = all.amax(0);
  return {most.const_data_ptr<double>(), most.const_data_ptr<double>() + values.size()};
}

std::vector<double> Prober::mean(std::vector<double> values, double weight) {
  watchdog_.tick(true);
  values.push_back(1);
  const Tensor sums = (at::tensor(values, at::kDouble) * weight).to(device_.id());
  world_.all_reduce(sums);
  const Tensor means = (sums / sums[-1]).cpu();
  return {means.const_data_ptr<double>(), means.const_data_ptr<double>() + values.size() - 1};
}

Seconds Prober::elapsed() { return Seconds(mean({since(start_).value()}).front()); }

}  // namespace meshplan::worker
