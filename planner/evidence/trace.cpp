// From a trace's events to the parts of a step, and to timings of single operations.
#include <algorithm>
#include <span>

#include "base/median.hpp"
#include "base/messages/explain.hpp"
#include "planner/evidence/readers.hpp"
#include "planner/evidence/trace_events.hpp"

namespace meshplan {
namespace {

using Intervals = std::vector<Interval>;

// Until the queue of launches is full, the host runs ahead and its steps are shorter than this share of the
// median.
constexpr double kLeastSteadyShare = 0.8;
// A shorter gap is the host's time to launch a kernel, and a longer one is a wait for something else. It is
// assumed.
constexpr Seconds kLongestLaunchGap = kMillisecond;
constexpr std::size_t kMostDrawn = 20'000;

Seconds length_of(const Interval& interval) { return interval.end - interval.start; }

// The intervals have to come in the order of their starts.
void unite(Intervals& united, Interval next, const Interval& window) {
  next = {std::max(next.start, window.start), std::min(next.end, window.end)};
  if (next.end <= next.start) return;
  if (united.empty() || next.start > united.back().end) return united.push_back(next);
  united.back().end = std::max(united.back().end, next.end);
}

void sort_by_start(Intervals& intervals) {
  std::ranges::sort(intervals, {}, [](const Interval& each) { return each.start.value(); });
}

// Adds up how long the events that are wanted ran, without keeping them.
Seconds busy_time(const std::vector<GpuEvent>& events, const Interval& window, auto is_wanted, auto on_gap) {
  Seconds busy;
  Seconds reached = window.start;
  for (const GpuEvent& event : events) {
    const Interval part{std::max(event.when.start, reached), std::min(event.when.end, window.end)};
    if (!is_wanted(event.kind) || part.end <= part.start) continue;
    on_gap(Interval{reached, part.start});
    busy += length_of(part);
    reached = part.end;
  }
  on_gap(Interval{reached, window.end});
  return busy;
}

StepActivity activity_in(const std::vector<GpuEvent>& events, const Interval& step) {
  StepActivity activity;
  for (const GpuEvent& event : events) {
    Intervals& lane = event.kind == GpuEvent::Kind::communication ? activity.communication : activity.compute;
    if (lane.size() < kMostDrawn)
      unite(lane, {event.when.start - step.start, event.when.end - step.start}, {Seconds(), length_of(step)});
  }
  return activity;
}

std::span<const Interval> steady_steps(std::span<const Interval> steps) {
  if (steps.empty()) return steps;
  std::vector<Seconds> lengths;
  std::ranges::transform(steps, std::back_inserter(lengths), length_of);
  const Seconds least = kLeastSteadyShare * median(lengths);
  while (length_of(steps.front()) < least) steps = steps.subspan(1);
  return steps;
}

TracedRank traced_rank(const TraceEvents& events) {
  using enum GpuEvent::Kind;
  const std::span<const Interval> steps = steady_steps(events.steps);
  const Interval window = steps.empty() ? Interval{events.gpu.front().when.start, events.gpu.back().when.end}
                                        : Interval{steps.front().start, steps.back().end};
  const double count = real(std::max<Count>(1, std::ssize(steps)));
  TracedRank rank{.rank = events.rank,
                  .steps = std::ssize(steps),
                  .last_step = activity_in(events.gpu, steps.empty() ? window : steps.back())};
  Intervals loading;
  for (const Interval& each : events.loading) unite(loading, each, window);
  auto next = loading.begin();
  const auto attribute = [&](const Interval& gap) {
    while (next != loading.end() && next->end <= gap.start) ++next;
    for (auto each = next; each != loading.end() && each->start < gap.end; ++each)
      rank.idle_in_loader += (std::min(each->end, gap.end) - std::max(each->start, gap.start)) / count;
    if (length_of(gap) < kLongestLaunchGap) rank.idle_between_launches += length_of(gap) / count;
  };
  const auto time_of = [&](auto is_wanted) {
    return busy_time(events.gpu, window, is_wanted, [](const Interval&) {}) / count;
  };
  const Seconds busy = busy_time(events.gpu, window, [](GpuEvent::Kind) { return true; }, attribute) / count;
  const Seconds compute = time_of([](GpuEvent::Kind kind) { return kind != communication; });
  rank.parts = {compute, std::max(Seconds(), busy - compute), length_of(window) / count - busy};
  if (events.has_batched_products && std::ranges::count(events.gpu, fused_attention, &GpuEvent::kind) == 0)
    rank.unfused_softmax = time_of([](GpuEvent::Kind kind) { return kind == softmax; });
  return rank;
}

// A product's time is the median of its calls. A collective's is the least, since the others wait for late
// ranks.
void add_timings(const TraceEvents& events, std::vector<Timing>& timings) {
  std::map<std::uint32_t, Timing> calls;
  for (const GpuEvent& event : events.gpu) {
    const auto launch = events.launches.find(event.launch);
    // ROCm names no operation for a kernel, and older traces give the id of the launch in its place.
    const std::uint32_t named = event.operation == event.launch ? 0 : event.operation;
    const std::uint32_t operation = launch != events.launches.end() ? launch->second : named;
    const auto product = events.products.find(operation);
    if (product == events.products.end() || operation == 0) continue;
    Timing& call = calls.try_emplace(operation, Timing{product->second}).first->second;
    call.time += length_of(event.when);
    if (event.kind == GpuEvent::Kind::tf32_product && product->second.dtype == Dtype::fp32)
      std::get<Gemm>(call.probe).dtype = Dtype::tf32;
  }
  std::map<std::tuple<double, double, double, double, Dtype>, std::pair<Gemm, std::vector<Seconds>>> shapes;
  for (const auto& [operation, call] : calls) {
    const Gemm& gemm = std::get<Gemm>(call.probe);
    auto& [shape, times] = shapes[{gemm.m, gemm.n, gemm.k, gemm.batch, gemm.dtype}];
    shape = gemm;
    times.push_back(call.time);
  }
  for (const auto& [key, shape] : shapes) timings.push_back({shape.first, median(shape.second)});
  std::map<std::tuple<Collective, double, Count>, Timing> least;
  for (const Timing& timing : events.collectives) {
    const auto& call = std::get<GroupCall>(timing.probe);
    // The trace does not say how a larger group lies over the nodes.
    if (call.ranks > events.devices) continue;
    Timing& kept = least.try_emplace({call.collective, call.bytes.value(), call.ranks}, timing).first->second;
    kept.time = std::min(kept.time, timing.time);
  }
  for (const auto& [key, timing] : least) timings.push_back(timing);
  std::erase_if(timings, [](const Timing& timing) { return timing.time <= Seconds(); });
}

// A process may also touch GPUs that are not its own.
void keep_busiest_device(std::vector<GpuEvent>& events) {
  std::map<std::uint8_t, Count> counts;
  for (const GpuEvent& event : events) ++counts[event.device];
  const std::uint8_t own =
      std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
  std::erase_if(events, [&](const GpuEvent& event) { return event.device != own; });
}

}  // namespace

bool read_trace(ByteSource& source, JobEvidence& evidence) {
  TraceEvents events = read_trace_events(source);
  if (events.gpu.empty()) {
    evidence.notes.push_back(msg::evidence_no_kernels(source.name()));
    return true;
  }
  keep_busiest_device(events.gpu);
  std::ranges::sort(events.gpu, {}, [](const GpuEvent& event) { return event.when.start.value(); });
  sort_by_start(events.steps);
  sort_by_start(events.loading);
  // Steps after the last kernel that was written would look idle.
  if (source.is_cut_short())
    std::erase_if(events.steps, [&](const Interval& step) { return step.end > events.gpu.back().when.end; });
  if (events.steps.empty()) evidence.notes.push_back(msg::evidence_no_steps(source.name()));
  if (TracedRank rank = traced_rank(events); rank.parts.total() > Seconds())
    evidence.traces.push_back(std::move(rank));
  add_timings(events, evidence.timings);
  if (!events.device.empty()) evidence.device = events.device;
  return true;
}

}  // namespace meshplan
