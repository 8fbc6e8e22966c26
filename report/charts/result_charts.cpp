#include "report/charts/result_charts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "planner/job/prices.hpp"
#include "report/format/phrases.hpp"
#include "report/format/table.hpp"

namespace meshplan {
namespace {

using chart::Ink;
using chart::Unit;
using Style = chart::Series::Style;

// The memory over a step is sampled at its peak in each of this many slices of time.
constexpr double kSlices = 600;

chart::LegendEntry look_of(MemoryPart part) {
  return {std::string(name_of(part)), chart::series_ink(static_cast<std::size_t>(part))};
}

// The fullest action of each slice.
std::vector<std::size_t> visible_actions(const std::vector<Seconds>& ends,
                                         const std::vector<MemoryParts>& memory, Seconds step) {
  std::vector<std::size_t> kept;
  const auto slice = [&](std::size_t i) { return std::floor(ends[i] / step * kSlices); };
  for (std::size_t i = 0; i < std::min(ends.size(), memory.size()); ++i) {
    if (kept.empty() || slice(i) != slice(kept.back())) kept.push_back(i);
    if (memory[i].total() >= memory[kept.back()].total()) kept.back() = i;
  }
  return kept;
}

std::string tip_of(const ScalePoint& point, const Forecast& forecast) {
  return fmt::format("{}\n{}\n{}", describe_cluster(*point.job.cluster),
                     describe_briefly(point.job, forecast.prediction.scenario.workload),
                     figures(point.job, forecast));
}

}  // namespace

chart::LegendEntry look_of(TimePart part) {
  constexpr EnumMap<TimePart, std::pair<Ink, double>> kLooks{{{{Ink::sky, 1},
                                                               {Ink::blue, 1},
                                                               {Ink::purple, 1},
                                                               {Ink::green, 1},
                                                               {Ink::green, 0.5},
                                                               {Ink::yellow, 1},
                                                               {Ink::vermilion, 1},
                                                               {Ink::orange, 1},
                                                               {Ink::orange, 0.55},
                                                               {Ink::vermilion, 0.55},
                                                               {Ink::text, 0.75},
                                                               {Ink::grey, 0.55},
                                                               {Ink::purple, 0.5}}}};
  return {in_words(name_of(part)), kLooks[part].first, kLooks[part].second};
}

chart::Bars memory_chart(const Prediction& prediction) {
  chart::Bars bars{.title = "GPU memory at its peak",
                   .scale = {"GiB"},
                   .threshold = {{"capacity", prediction.scenario.cluster->node.gpu.memory / kGiB}}};
  for (const MemoryPart part : all_of<MemoryPart>()) bars.parts.push_back(look_of(part));
  bars.parts.insert(bars.parts.end(), {{"fragmentation", Ink::grey}, {"context and NCCL", Ink::grey, 0.5}});
  for (const MemoryUse& use : prediction.stage_memory) {
    chart::Bars::Bar bar{prediction.stage_memory.size() > 1 ? fmt::format("stage {}", use.stage)
                                                            : "each GPU"};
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
  return {"Host memory",
          {"GiB"},
          {{"processes", Ink::grey}, {"loading or offload", Ink::blue}},
          {{"each node", {processes / kGiB, (prediction.memory.host - processes) / kGiB}}},
          {{"capacity", cluster.node.host_memory / kGiB}}};
}

chart::Plot memory_over_step_chart(const Recording& recording, Count stage) {
  chart::Plot plot{recording.memory.size() > 1 ? fmt::format("Tensors over the step, on stage {}", stage)
                                               : "Tensors over the step",
                   {"time", Unit::seconds},
                   {"GiB"}};
  const std::vector<Seconds>& ends = recording.timeline.stages[stage].action_ends;
  const std::vector<MemoryParts>& memory = recording.memory[stage];
  const std::vector<std::size_t> shown = visible_actions(ends, memory, recording.timeline.step);
  std::vector<double> heights(shown.size());
  for (const MemoryPart part :
       {MemoryPart::weights, MemoryPart::optimizer, MemoryPart::gradients, MemoryPart::buffers,
        MemoryPart::activations, MemoryPart::logits, MemoryPart::temporaries}) {
    if (std::ranges::none_of(shown, [&](std::size_t i) { return memory[i][part] > kByte; })) continue;
    chart::Series layer{look_of(part).name, Style::layer, look_of(part).ink};
    for (std::size_t k = 0; k < shown.size(); ++k)
      layer.marks.push_back({ends[shown[k]] / kSecond, heights[k] += memory[shown[k]][part] / kGiB});
    // The tallest is drawn first.
    plot.series.insert(plot.series.begin(), std::move(layer));
  }
  return plot;
}

chart::Bars step_chart(const Plan& plan) {
  chart::Bars bars{"Where a step goes", {"time", Unit::seconds}};
  for (const TimePart part : all_of<TimePart>()) bars.parts.push_back(look_of(part));
  for (const Choice& choice : plan.choices) {
    const Prediction& prediction = choice.forecast.prediction;
    chart::Bars::Bar bar{std::string(title_of(prediction.scenario.workload.layout))};
    for (const Seconds time : prediction.time.parts.values) bar.values.push_back(time / kSecond);
    bars.bars.push_back(std::move(bar));
  }
  return bars;
}

chart::Plot scaling_chart(const Scaling& scaling, Count chosen_nodes) {
  chart::Series ideal{"perfect scaling", Style::guide, Ink::faint};
  chart::Series real_speed{"predicted, with efficiency", Style::joined};
  for (int i = 0; i < std::ssize(scaling.points); ++i) {
    const ScalePoint& point = scaling.points[i];
    if (!point.forecast) continue;
    const double rate = point.forecast->prediction.samples_per_second();
    ideal.marks.push_back({real(point.nodes()), rate / point.efficiency});
    real_speed.marks.push_back({real(point.nodes()), rate, percent(point.efficiency),
                                tip_of(point, *point.forecast), i, point.nodes() == chosen_nodes});
  }
  return {"Scaling", {"nodes", Unit::count}, {"samples a second"}, {ideal, real_speed}};
}

chart::Plot cost_chart(const Scaling& scaling, Count chosen_nodes) {
  chart::Series series{"", Style::joined};
  for (int i = 0; i < std::ssize(scaling.points); ++i) {
    const ScalePoint& point = scaling.points[i];
    if (!point.forecast || !point.forecast->run || !point.forecast->run->cost) continue;
    const RunTotal& run = *point.forecast->run;
    series.marks.push_back({run.time / kSecond, run.cost->value(),
                            fmt::format("{} x {}", point.nodes(), short_name(point.job.cluster->node)),
                            tip_of(point, *point.forecast), i, point.nodes() == chosen_nodes});
  }
  return {"Cost against time", {"time", Unit::seconds, true}, {"cost", Unit::usd}, {series}};
}

std::vector<ClusterPlan> charted_plans(const Capacity& capacity) {
  std::vector<ClusterPlan> cluster_plans = capacity.frontier;
  for (const ClusterPlan& cluster_plan : capacity.by_gpu) {
    const auto is_same = [&](const ClusterPlan& other) {
      return other.order == cluster_plan.order && other.nodes == cluster_plan.nodes;
    };
    if (std::ranges::none_of(cluster_plans, is_same)) cluster_plans.push_back(cluster_plan);
  }
  return cluster_plans;
}

chart::Plot frontier_chart(const Capacity& capacity) {
  chart::Plot plot{"Cost against time",
                   {"time", Unit::seconds, true},
                   {"cost", Unit::usd, true},
                   {{"", Style::guide, Ink::faint}}};
  const std::vector<ClusterPlan> cluster_plans = charted_plans(capacity);
  for (int i = 0; i < std::ssize(cluster_plans); ++i) {
    const ClusterPlan& cluster_plan = cluster_plans[i];
    if (!cluster_plan.cost) continue;
    const std::string tip =
        fmt::format("{}\n{}\n{}", describe_cluster(cluster_plan),
                    describe_briefly(*cluster_plan.job, cluster_plan.found.scenario.workload),
                    describe_total(cluster_plan.time, cluster_plan.cost));
    const chart::Mark mark{cluster_plan.time / kSecond,
                           cluster_plan.cost->value(),
                           fmt::format("{} x {}", cluster_plan.nodes, short_name(cluster_plan.node())),
                           tip,
                           i,
                           capacity.is_chosen(cluster_plan)};
    if (i < std::ssize(capacity.frontier)) plot.series.front().marks.push_back(mark);
    const std::string& gpu = cluster_plan.node().gpu.title;
    auto series = std::ranges::find(plot.series, gpu, &chart::Series::name);
    const std::size_t index = plot.series.size() - 1;
    if (series == plot.series.end())
      series = plot.series.insert(
          series, {gpu, Style::points, chart::series_ink(index), {}, static_cast<int>(index)});
    series->marks.push_back(mark);
  }
  const Goal& goal = capacity.asked.goal;
  if (goal.deadline) plot.thresholds.push_back({"deadline", *goal.deadline / kSecond, true});
  if (goal.budget) plot.thresholds.push_back({"budget", goal.budget->value()});
  return plot;
}

}  // namespace meshplan
