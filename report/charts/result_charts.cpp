#include "report/charts/result_charts.hpp"

#include <algorithm>
#include <cmath>

#include "report/charts/trace.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

using chart::Ink;
using chart::Unit;
using Style = chart::Series::Style;

// The memory over a step is sampled at its peak in each of this many slices of time.
constexpr double kSlices = 600;

chart::LegendEntry look_of(MemoryPart part) {
  if (part == MemoryPart::rollout) return {label_of(part), Ink::text, 0.6};
  return {label_of(part), chart::series_ink(static_cast<std::size_t>(part))};
}

// A level of memory, and the time from which it holds.
struct Level {
  Seconds from;
  const MemoryParts* held;
};

// Actions that start in one slice of time are drawn as the fullest of them.
std::vector<Level> visible_levels(const std::vector<Seconds>& ends, const std::vector<MemoryParts>& during,
                                  Seconds step) {
  std::vector<Level> levels{{Seconds(), during.data()}};
  const auto slice = [&](Seconds time) { return std::floor(time / step * kSlices); };
  for (std::size_t i = 1; i < during.size(); ++i) {
    Level& last = levels.back();
    if (slice(ends[i - 1]) != slice(last.from)) {
      levels.push_back({ends[i - 1], &during[i]});
    } else if (during[i].total() >= last.held->total()) {
      last.held = &during[i];
    }
  }
  return levels;
}

Message tip_of(const ScalePoint& point, const Forecast& forecast) {
  return separated(msg::stacked, {describe_cluster(*point.job.cluster),
                                  describe_briefly(point.job, forecast.prediction.scenario.workload),
                                  figures(point.job, forecast)});
}

Message describe_held(const HeldTensors& tensors) {
  switch (tensors.origin) {
    case HeldTensors::Origin::saved: return msg::held_saved(tensors.name, tensors.count);
    case HeldTensors::Origin::checkpoints: return msg::held_checkpoints(tensors.count);
    case HeldTensors::Origin::buffers: return msg::held_buffers(tensors.name, tensors.count);
    case HeldTensors::Origin::running: return msg::held_running(label_of(tensors.part));
    case HeldTensors::Origin::other: break;
  }
  return label_of(tensors.part);
}

chart::Scale gib_scale() { return {msg::verbatim("GiB")}; }

}  // namespace

chart::LegendEntry look_of(TimePart part) {
  using enum Ink;
  constexpr EnumMap<TimePart, Ink> kInks{{sky, blue, purple, green, green, yellow, vermilion, orange, orange,
                                          vermilion, text, grey, purple, sky, blue, yellow}};
  constexpr EnumMap<TimePart, double> kOpacities{
      {1, 1, 1, 1, 0.5, 1, 1, 1, 0.55, 0.55, 0.75, 0.55, 0.5, 0.5, 0.5, 0.5}};
  return {label_of(part), kInks[part], kOpacities[part]};
}

chart::Bars memory_chart(const Prediction& prediction) {
  chart::Bars bars{
      .title = msg::title_peak_memory,
      .scale = gib_scale(),
      .threshold = {{msg::caption_capacity, prediction.scenario.cluster->node.gpu.memory / kGiB}}};
  for (const MemoryPart part : all_of<MemoryPart>()) bars.parts.push_back(look_of(part));
  bars.parts.insert(bars.parts.end(),
                    {{msg::part_fragmentation, Ink::grey}, {msg::part_cuda_context, Ink::grey, 0.5}});
  for (const MemoryUse& use : prediction.stage_memory) {
    chart::Bars::Bar bar{prediction.stage_memory.size() > 1 ? msg::caption_stage(use.stage)
                                                            : msg::caption_each_gpu()};
    for (const Bytes bytes : use.at_peak.values) bar.values.push_back(bytes / kGiB);
    bar.values.insert(bar.values.end(),
                      {(use.reserved - use.allocated()) / kGiB, (use.device - use.reserved) / kGiB});
    bars.bars.push_back(std::move(bar));
  }
  return bars;
}

chart::Bars host_memory_chart(const Prediction& prediction) {
  const Cluster& cluster = *prediction.scenario.cluster;
  const Bytes processes = real(cluster.gpus_in_use_per_node()) * cluster.node.gpu.generation.process;
  return {msg::title_host_memory,
          gib_scale(),
          {{msg::part_processes, Ink::grey}, {msg::part_loading, Ink::blue}},
          {{msg::caption_each_node, {processes / kGiB, (prediction.memory.host - processes) / kGiB}}},
          {{msg::caption_capacity, cluster.node.host_memory / kGiB}}};
}

chart::Plot memory_over_step_chart(const Prediction& prediction, const Recording& recording, Count stage) {
  const MemoryUse& use = prediction.stage_memory.at(stage);
  const Bytes overhead = use.device - use.allocated();
  const StageMemory& memory = recording.memory.at(stage);
  const std::vector<Seconds>& ends = recording.timeline.stages[stage].action_ends;
  const Seconds step = recording.timeline.step;
  const std::vector<Level> levels = visible_levels(ends, memory.during, step);
  chart::Plot plot{recording.memory.size() > 1 ? msg::title_tensors_on_stage(stage) : msg::title_tensors(),
                   {msg::caption_time, Unit::seconds},
                   gib_scale(),
                   {},
                   {{msg::caption_capacity, prediction.scenario.cluster->node.gpu.memory / kGiB}}};
  std::vector<Bytes> heights(levels.size());
  const auto add_layer = [&](const chart::LegendEntry& look, const auto& thickness) {
    chart::Series layer{look.name, Style::layer, look.ink};
    for (std::size_t i = 0; i < levels.size(); ++i) {
      const double height = (heights[i] += thickness(*levels[i].held)) / kGiB;
      const Seconds until = i + 1 < levels.size() ? levels[i + 1].from : step;
      if (layer.marks.empty() || layer.marks.back().y != height)
        layer.marks.insert(layer.marks.end(), 2, {levels[i].from / kSecond, height});
      layer.marks.back().x = until / kSecond;
    }
    // The tallest is drawn first.
    plot.series.insert(plot.series.begin(), std::move(layer));
  };
  add_layer({msg::part_not_tensors, Ink::grey}, [&](const MemoryParts& /*held*/) { return overhead; });
  for (const MemoryPart part :
       {MemoryPart::weights, MemoryPart::optimizer, MemoryPart::gradients, MemoryPart::buffers,
        MemoryPart::rollout, MemoryPart::activations, MemoryPart::logits, MemoryPart::temporaries}) {
    if (std::ranges::any_of(levels, [&](const Level& level) { return (*level.held)[part] > kByte; }))
      add_layer(look_of(part), [&](const MemoryParts& held) { return held[part]; });
  }
  const Bytes peak = memory.during[memory.peak].total() + overhead;
  const Seconds when = memory.peak == 0 ? Seconds() : ends[memory.peak - 1];
  const StageProgram& program = recording.program.stages[stage];
  plot.series.push_back({Message(),
                         Style::points,
                         Ink::text,
                         {{when / kSecond, peak / kGiB, msg::caption_peak(peak),
                           action_label(program, memory.peak), -1, true}}});
  // A step that was cut short may hold fewer micro-batches at once than the whole one.
  if (use.device > peak + kMiB)
    plot.thresholds.push_back({msg::caption_whole_step_peak(use.device), use.device / kGiB});
  return plot;
}

std::vector<Row> peak_rows(const StageMemory& memory) {
  constexpr std::size_t kMostRows = 10;
  const Bytes all = memory.during[memory.peak].total();
  std::vector<Row> rows{
      heading({msg::title_largest_at_peak, msg::caption_kind, msg::caption_size, msg::caption_share})};
  for (const HeldTensors& each : memory.at_peak) {
    if (rows.size() > kMostRows) break;
    rows.push_back({{describe_held(each)},
                    {label_of(each.part), Tone::faint},
                    {each.bytes},
                    {Percent{each.bytes / all}}});
  }
  return rows;
}

chart::Bars step_chart(const Plan& plan) {
  chart::Bars bars{msg::title_step_parts, {msg::caption_time, Unit::seconds}};
  for (const TimePart part : all_of<TimePart>()) bars.parts.push_back(look_of(part));
  for (const Choice& choice : plan.choices) {
    const Prediction& prediction = choice.forecast.prediction;
    chart::Bars::Bar bar{msg::verbatim(title_of(prediction.scenario.workload.layout))};
    for (const Seconds time : prediction.time.parts.values) bar.values.push_back(time / kSecond);
    bars.bars.push_back(std::move(bar));
  }
  return bars;
}

chart::Plot scaling_chart(const Scaling& scaling, Count chosen_nodes) {
  chart::Series ideal{msg::caption_perfect_scaling, Style::guide, Ink::faint};
  chart::Series predicted{msg::caption_predicted_scaling, Style::joined};
  for (int i = 0; i < std::ssize(scaling.points); ++i) {
    const ScalePoint& point = scaling.points[i];
    if (!point.forecast) continue;
    const double rate = point.forecast->prediction.samples_per_second();
    ideal.marks.push_back({real(point.nodes()), rate / point.efficiency});
    predicted.marks.push_back({real(point.nodes()), rate, msg::verbatim(Percent{point.efficiency}),
                               tip_of(point, *point.forecast), i, point.nodes() == chosen_nodes});
  }
  return {
      msg::title_scaling, {msg::caption_nodes, Unit::count}, {msg::caption_throughput}, {ideal, predicted}};
}

chart::Plot cost_chart(const Scaling& scaling, Count chosen_nodes) {
  chart::Series series{Message(), Style::joined};
  for (int i = 0; i < std::ssize(scaling.points); ++i) {
    const ScalePoint& point = scaling.points[i];
    if (!point.forecast || !point.forecast->run || !point.forecast->run->cost) continue;
    const RunTotal& run = *point.forecast->run;
    series.marks.push_back({run.time / kSecond, run.cost->value(),
                            describe_nodes(point.nodes(), point.job.cluster->node),
                            tip_of(point, *point.forecast), i, point.nodes() == chosen_nodes});
  }
  return {msg::title_cost_against_time,
          {msg::caption_time, Unit::seconds, true},
          {msg::caption_cost, Unit::usd},
          {series}};
}

std::vector<ClusterPlan> charted_plans(const Capacity& capacity) {
  std::vector<ClusterPlan> plans = capacity.frontier;
  for (const ClusterPlan& plan : capacity.by_gpu) {
    const auto is_same = [&](const ClusterPlan& other) { return other.is_same_cluster(plan); };
    if (std::ranges::none_of(plans, is_same)) plans.push_back(plan);
  }
  return plans;
}

chart::Plot frontier_chart(const Capacity& capacity) {
  chart::Plot plot{msg::title_cost_against_time,
                   {msg::caption_time, Unit::seconds, true},
                   {msg::caption_cost, Unit::usd, true},
                   {{Message(), Style::guide, Ink::faint}}};
  const std::vector<ClusterPlan> plans = charted_plans(capacity);
  for (int i = 0; i < std::ssize(plans); ++i) {
    const ClusterPlan& plan = plans[i];
    if (!plan.cost) continue;
    const Message tip = separated(
        msg::stacked, {describe_cluster(plan), describe_briefly(*plan.job, plan.found.scenario.workload),
                       describe_total(plan.time, plan.cost)});
    const Message label = describe_nodes(plan.nodes, plan.node());
    const chart::Mark mark{plan.time / kSecond, plan.cost->value(), label, tip, i, capacity.is_chosen(plan)};
    if (i < std::ssize(capacity.frontier)) plot.series.front().marks.push_back(mark);
    const Message gpu = msg::verbatim(plan.node().gpu.title);
    auto series = std::ranges::find(plot.series, gpu, &chart::Series::name);
    const std::size_t index = plot.series.size() - 1;
    if (series == plot.series.end())
      series = plot.series.insert(
          series, {gpu, Style::points, chart::series_ink(index), {}, static_cast<int>(index)});
    series->marks.push_back(mark);
  }
  const Goal& goal = capacity.asked.goal;
  if (goal.deadline) plot.thresholds.push_back({msg::caption_deadline, *goal.deadline / kSecond, true});
  if (goal.budget) plot.thresholds.push_back({msg::caption_budget, goal.budget->value()});
  return plot;
}

}  // namespace meshplan
