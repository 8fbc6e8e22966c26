#include "report/commands/capacity.hpp"

#include <fmt/format.h>
#include <ranges>

#include "base/text.hpp"
#include "planner/export/template.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/job/prices.hpp"
#include "report/commands/json.hpp"
#include "report/commands/json_value.hpp"
#include "report/commands/text.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

// The frontier is thinned to this many rows; the JSON has them all.
constexpr std::size_t kMostRows = 8;

Json cluster_plan_json(const ClusterPlan& cluster_plan) {
  const Job& job = *cluster_plan.job;
  const std::optional<Price>& price = job.price();
  return {{"node", cluster_plan.node().name},
          {"gpu", cluster_plan.node().gpu.name},
          {"nodes", cluster_plan.nodes},
          {"gpus_per_trial", job.cluster->gpus},
          {"at_once", cluster_plan.at_once},
          {"rounds", cluster_plan.rounds},
          {"layout", describe_layout(cluster_plan.found.scenario.workload)},
          {"step_seconds", cluster_plan.found.step / kSecond},
          {"tight", cluster_plan.found.tight},
          {"hours", cluster_plan.time / kHour},
          {"usd", cluster_plan.cost ? Json(cluster_plan.cost->value()) : Json()},
          {"price_date", price && !price->date.empty() ? Json(price->date) : Json()},
          {"job", job_json(job, cluster_plan.found.scenario)}};
}

Json cluster_plans_json(const std::vector<ClusterPlan>& cluster_plans) {
  Json list = Json::array();
  for (const ClusterPlan& cluster_plan : cluster_plans) list.push_back(cluster_plan_json(cluster_plan));
  return list;
}

std::vector<ClusterPlan> thinned(const Capacity& capacity) {
  const std::vector<ClusterPlan>& all = capacity.frontier;
  if (all.size() <= kMostRows) return all;
  std::vector<ClusterPlan> kept;
  const auto step_of = [&](std::size_t i) { return i * (kMostRows - 1) / (all.size() - 1); };
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i == 0 || step_of(i) != step_of(i - 1) || capacity.is_chosen(all[i])) kept.push_back(all[i]);
  }
  return kept;
}

std::string verdict(const Capacity& capacity, Colour colour) {
  if (!capacity.nearest.empty())
    return line("No cluster meets the goal.", Tone::bad, colour) +
           lines(describe_nearest(capacity), Tone::strong, colour);
  if (!capacity.chosen)
    return line("Nothing fits on any cluster that the job allows. On the largest:", Tone::bad, colour);
  return line(describe_choice(capacity, *capacity.chosen), Tone::strong, colour);
}

// The flags that name the chosen cluster.
std::string pins(const Job& job) {
  const Cluster& cluster = *job.cluster;
  const std::string node =
      cluster.node.name.empty() ? "" : " --node " + quote(cluster.node.name, Syntax::shell);
  return node + (cluster.gpus % cluster.node.gpus == 0 ? fmt::format(" --nodes {}", cluster.nodes())
                                                       : fmt::format(" --gpus {}", cluster.gpus));
}

Json rate_json(const std::optional<ByteRate>& rate) { return rate ? Json(*rate / kGbitPerSecond) : Json(); }

}  // namespace

std::vector<Row> cluster_plan_rows(const Capacity& capacity, const std::vector<ClusterPlan>& cluster_plans,
                                   std::string_view title) {
  const bool has_trials = capacity.asked.trials > 1;
  std::vector<Row> rows{
      heading({title, "GPUs", has_trials ? "trials" : "", "layout", "time", "cost", "price of", ""})};
  for (const ClusterPlan& cluster_plan : cluster_plans) {
    const Tone tone = capacity.is_chosen(cluster_plan) ? Tone::strong : Tone::plain;
    const std::optional<Price>& price = cluster_plan.job->price();
    const Count gpus =
        has_trials ? cluster_plan.nodes * cluster_plan.node().gpus : cluster_plan.job->cluster->gpus;
    const bool misses = overshoot(cluster_plan, capacity.asked.goal) > 1;
    rows.push_back(
        {{fmt::format("{} {} x {}", tone == Tone::strong ? "▸" : " ", cluster_plan.nodes,
                      short_name(cluster_plan.node())),
          tone},
         {fmt::format("{} {}", gpus, cluster_plan.node().gpu.title), tone},
         {has_trials ? describe_packing(cluster_plan) : "", tone},
         {describe_briefly(*cluster_plan.job, cluster_plan.found.scenario.workload), tone},
         {format_duration(cluster_plan.time), tone},
         {cluster_plan.cost ? format_usd(*cluster_plan.cost) : "no price", tone},
         {price && price->date.empty() ? "your own" : price.value_or(Price()).date, Tone::faint},
         {misses ? "misses the goal" : (cluster_plan.found.tight ? "tight fit" : ""), Tone::warning}});
  }
  return rows;
}

std::string to_json(const Capacity& capacity) {
  Json json = plan_json(capacity.job, capacity.plan);
  if (capacity.clusters == 0) return dump(json);
  const SearchEffort& effort = capacity.effort;
  json["search"] = {{"layouts", effort.layouts},
                    {"simulated", effort.simulated},
                    {"gap", effort.gap},
                    {"clusters", capacity.clusters},
                    {"clusters_searched", capacity.searched}};
  for (const Message& note : capacity.notes) json["notes"].push_back(note);
  if (!capacity.nearest.empty())
    json["shortfall"] =
        fmt::format("No cluster meets the goal. {}", fmt::join(describe_nearest(capacity), " "));
  json.update({{"chosen", capacity.chosen ? cluster_plan_json(*capacity.chosen) : Json()},
               {"frontier", cluster_plans_json(capacity.frontier)},
               {"by_gpu", cluster_plans_json(capacity.by_gpu)},
               {"nearest", cluster_plans_json(capacity.nearest)},
               {"widths", cluster_plans_json(capacity.widths)}});
  return dump(json);
}

std::string to_text(const Capacity& capacity, const std::string& arguments, Colour colour) {
  if (capacity.clusters == 0)
    return line(headline(capacity.job), Tone::faint, colour) + "\n" +
           to_text(capacity.job, capacity.plan, arguments, colour);
  std::string text =
      line(describe_work(capacity.asked), Tone::faint, colour) + "\n" + verdict(capacity, colour);
  const auto add_table = [&](const std::vector<ClusterPlan>& cluster_plans, std::string_view title) {
    if (cluster_plans.size() > 1)
      text += "\n" + render(cluster_plan_rows(capacity, cluster_plans, title), colour);
  };
  add_table(capacity.widths, "Wide or narrow");
  add_table(capacity.by_gpu, "Best with each GPU");
  add_table(thinned(capacity), "Cost against time");
  for (const Message& note : capacity.notes) text += line("Note: " + note, Tone::warning, colour);
  if (!capacity.nearest.empty()) return text;
  text += "\n" + line(fmt::format("{} {}", capacity.asked.trials > 1 ? "Each trial, on its share of" : "On",
                                  describe_cluster(*capacity.job.cluster)),
                      Tone::faint, colour);
  return text + to_text(capacity.job, capacity.plan, arguments + pins(capacity.job), colour);
}

std::vector<Row> scaling_rows(const Scaling& scaling) {
  const bool has_run = scaling.points.front().job.length.has_value();
  const bool has_cost = has_run && scaling.points.front().job.price();
  std::vector<Row> rows{heading({"  nodes", "layout", "step", has_run ? "time" : "", has_cost ? "cost" : "",
                                 "speed-up", "efficiency", ""})};
  for (const ScalePoint& point : scaling.points) {
    const Tone tone = point.nodes() == scaling.pays_until ? Tone::strong : Tone::plain;
    const Cell nodes{fmt::format("{} {}", tone == Tone::strong ? "▸" : " ", point.nodes()), tone};
    if (!point.forecast) {
      rows.push_back(
          {nodes, {point.batch_limits ? "no layout divides the batch" : "nothing fits", Tone::faint}});
      continue;
    }
    const auto& [prediction, run] = *point.forecast;
    rows.push_back({nodes,
                    {describe_briefly(point.job, prediction.scenario.workload), tone},
                    {format_duration(prediction.time.step), tone},
                    {run ? format_duration(run->time) : "", tone},
                    {run && run->cost ? format_usd(*run->cost) : "", tone},
                    {fmt::format("{:.2f}", point.speedup), tone},
                    {percent(point.efficiency), tone},
                    {point.batch_limits ? "limited by the batch" : (prediction.tight ? "tight fit" : ""),
                     Tone::warning}});
  }
  return rows;
}

std::string to_json(const Scaling& scaling) {
  Json json{{"schema", kSchema},
            {"sizes", Json::array()},
            {"pays_until_nodes", scaling.pays_until ? Json(*scaling.pays_until) : Json()},
            {"second_node", Json::array()},
            {"advice", scaling_advice(scaling)}};
  for (const ScalePoint& point : scaling.points) {
    json["sizes"].push_back({{"nodes", point.nodes()},
                             {"speedup", point.forecast ? Json(point.speedup) : Json()},
                             {"efficiency", point.forecast ? Json(point.efficiency) : Json()},
                             {"batch_limits", point.batch_limits},
                             {"plan", point.forecast ? forecast_json(point.job, *point.forecast) : Json()}});
  }
  for (const NetworkNeed& need : scaling.network) {
    json["second_node"].push_back({{"kind", name_of(need.kind)},
                                   {"helps_from_gbps", rate_json(need.helps)},
                                   {"well_used_from_gbps", rate_json(need.well_used)}});
  }
  return dump(json);
}

std::string to_text(const Scaling& scaling, Colour colour) {
  const Job& job = scaling.points.front().job;
  const Node& node = job.cluster->node;
  std::string text = line(fmt::format("{} · nodes of {} {} ({})", describe_work(job), node.gpus,
                                      node.gpu.title, short_name(node)),
                          Tone::faint, colour);
  text += "\n" + render(scaling_rows(scaling), colour) + "\n" +
          lines(scaling_advice(scaling), Tone::plain, colour);
  const auto falling = scaling.points | std::views::reverse;
  const auto largest =
      std::ranges::find_if(falling, [](const ScalePoint& point) { return point.forecast.has_value(); });
  if (largest == falling.end()) return text;
  const Forecast widest = largest->forecast.value_or(Forecast());
  for (const Message& note : widest.prediction.notes) text += line("Note: " + note, Tone::warning, colour);
  return text +
         (job.price() && job.length ? line("Price: " + describe_price(job) + ".", Tone::faint, colour) : "");
}

}  // namespace meshplan
