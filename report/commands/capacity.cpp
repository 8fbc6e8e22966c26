#include "report/commands/capacity.hpp"

#include <fmt/format.h>
#include <ranges>

#include "planner/export/template.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/job/prices.hpp"
#include "report/commands/json_value.hpp"
#include "report/commands/text.hpp"
#include "report/format/phrases.hpp"

namespace meshplan {
namespace {

// The frontier is thinned to this many rows; the JSON has them all.
constexpr std::size_t kMostRows = 8;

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
    return line(msg::nearest_no_cluster, Tone::bad, colour) +
           lines(describe_nearest(capacity), Tone::strong, colour);
  if (!capacity.chosen)
    return line("Nothing fits on any cluster that the job allows. On the largest:", Tone::bad, colour);
  return line(describe_choice(capacity, *capacity.chosen), Tone::strong, colour);
}

// The flags that name the chosen cluster.
std::string cluster_flags(const Job& job) {
  const Cluster& cluster = *job.cluster;
  const std::string node =
      cluster.node.name.empty() ? "" : " --node " + quote(cluster.node.name, Syntax::shell);
  return node + (cluster.gpus % cluster.node.gpus == 0 ? fmt::format(" --nodes {}", cluster.nodes())
                                                       : fmt::format(" --gpus {}", cluster.gpus));
}

}  // namespace

std::vector<Row> cluster_plan_rows(const Capacity& capacity, const std::vector<ClusterPlan>& plans,
                                   std::string_view title) {
  const bool has_trials = capacity.asked.trials > 1;
  std::vector<Row> rows{
      heading({title, "GPUs", has_trials ? "trials" : "", "layout", "time", "cost", "price of", ""})};
  for (const ClusterPlan& plan : plans) {
    const bool is_chosen = capacity.is_chosen(plan);
    const std::optional<Price>& price = plan.job->price();
    const Count gpus = has_trials ? plan.nodes * plan.node().gpus : plan.job->cluster->gpus;
    const bool misses = overshoot(plan, capacity.asked.goal) > 1;
    Row& row = rows.emplace_back(
        row_of(is_chosen ? Tone::strong : Tone::plain,
               {marked(is_chosen, describe_nodes(plan.nodes, plan.node())),
                msg::space(gpus, plan.node().gpu.title), shown_if(has_trials, describe_packing(plan)),
                describe_briefly(*plan.job, plan.found.scenario.workload), plan.time,
                shown_or(plan.cost, "no price")}));
    row.emplace_back(price && price->date.empty() ? "your own" : price.value_or(Price()).date, Tone::faint);
    row.emplace_back(misses ? "misses the goal" : shown_if(plan.found.tight, msg::cell_tight_fit),
                     Tone::warning);
  }
  return rows;
}

// The library finds this by itself, also for a list of plans.
static void to_json(Json& json, const ClusterPlan& plan) {
  const Job& job = *plan.job;
  const std::optional<Price>& price = job.price();
  json = {{"node", plan.node().name},
          {"gpu", plan.node().gpu.name},
          {"nodes", plan.nodes},
          {"gpus_per_trial", job.cluster->gpus},
          {"at_once", plan.at_once},
          {"rounds", plan.rounds},
          {"layout", describe_layout(plan.found.scenario.workload)},
          {"step_seconds", plan.found.step / kSecond},
          {"tight", plan.found.tight},
          {"hours", plan.time / kHour},
          {"usd", optional_json(plan.cost, Usd(1))},
          {"price_date", price && !price->date.empty() ? Json(price->date) : Json()},
          {"job", job_json(job, plan.found.scenario)}};
}

std::string to_json(const Capacity& capacity) {
  Json json = plan_json(capacity.job, capacity.plan);
  if (capacity.clusters == 0) return dump(json);
  json["search"] = effort_json(capacity.effort);
  json["search"].update({{"clusters", capacity.clusters},
                         {"clusters_searched", capacity.searched},
                         {"frontier_gap", kFrontierGap}});
  for (const Message& note : capacity.notes) json["notes"].push_back(note);
  if (!capacity.nearest.empty()) {
    Message shortfall = msg::nearest_no_cluster;
    for (const Message& sentence : describe_nearest(capacity)) shortfall = msg::space(shortfall, sentence);
    json["shortfall"] = shortfall;
  }
  json.update({{"chosen", capacity.chosen ? Json(*capacity.chosen) : Json()},
               {"frontier", capacity.frontier},
               {"by_gpu", capacity.by_gpu},
               {"nearest", capacity.nearest},
               {"widths", capacity.widths}});
  return dump(json);
}

std::string to_text(const Capacity& capacity, const std::string& arguments, Colour colour) {
  if (capacity.clusters == 0)
    return line(headline(capacity.job), Tone::faint, colour) + "\n" +
           to_text(capacity.job, capacity.plan, arguments, colour);
  std::string text =
      line(describe_work(capacity.asked), Tone::faint, colour) + "\n" + verdict(capacity, colour);
  const auto add_table = [&](const std::vector<ClusterPlan>& plans, std::string_view title) {
    if (plans.size() > 1) text += "\n" + render(cluster_plan_rows(capacity, plans, title), colour);
  };
  add_table(capacity.widths, "Wide or narrow");
  add_table(capacity.by_gpu, "Best with each GPU");
  add_table(thinned(capacity), "Cost against time");
  if (capacity.frontier.size() > 1 || capacity.by_gpu.size() > 1)
    text += line(msg::frontier_gap(Percent{kFrontierGap}), Tone::faint, colour);
  text += note_lines(capacity.notes, colour);
  if (!capacity.nearest.empty()) return text;
  const std::string_view where = capacity.asked.trials > 1 ? "Each trial, on its share of" : "On";
  text += "\n" + line(msg::space(where, describe_cluster(*capacity.job.cluster)), Tone::faint, colour);
  return text + to_text(capacity.job, capacity.plan, arguments + cluster_flags(capacity.job), colour);
}

std::string stopped_json(const ClusterPlan& best) {
  return dump({{"schema", kSchema}, {"best_so_far", best}});
}

std::string stopped_text(const ClusterPlan& best, const std::string& arguments, Colour colour) {
  return line(msg::stopped_with_best(describe_cluster(best), describe_total(best.time, best.cost),
                                     describe_layout(best.found.scenario.workload)),
              Tone::strong, colour) +
         line("In detail: meshplan plan" + arguments + cluster_flags(*best.job), Tone::faint, colour);
}

std::vector<Row> scaling_rows(const Scaling& scaling, std::optional<Count> marked_nodes) {
  const bool has_run = scaling.points.front().job.length.has_value();
  const bool has_cost = has_run && scaling.points.front().job.price();
  std::vector<Row> rows{heading({msg::indented(msg::caption_nodes), msg::caption_layout, msg::caption_step,
                                 shown_if(has_run, msg::caption_time), shown_if(has_cost, msg::caption_cost),
                                 msg::caption_speedup, msg::caption_efficiency, ""})};
  for (const ScalePoint& point : scaling.points) {
    const Tone tone = point.nodes() == marked_nodes ? Tone::strong : Tone::plain;
    const Message nodes = marked(tone == Tone::strong, point.nodes());
    if (!point.forecast) {
      rows.push_back(
          {{nodes, tone},
           {point.batch_limits ? msg::cell_batch_indivisible : msg::cell_nothing_fits, Tone::faint}});
      continue;
    }
    const Forecast& forecast = *point.forecast;
    const Prediction& prediction = forecast.prediction;
    Row& row = rows.emplace_back(
        row_of(tone, {nodes, describe_briefly(point.job, prediction.scenario.workload), prediction.time.step,
                      shown_or(run_time(forecast)), shown_or(run_cost(forecast)),
                      with_decimals(point.speedup, 2), Percent{point.efficiency}}));
    row.emplace_back(shown_if(point.batch_limits || prediction.tight,
                              point.batch_limits ? msg::cell_batch_limits : msg::cell_tight_fit),
                     Tone::warning);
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
                                   {"helps_from_gbps", optional_json(need.helps, kGbitPerSecond)},
                                   {"well_used_from_gbps", optional_json(need.well_used, kGbitPerSecond)}});
  }
  return dump(json);
}

std::string to_text(const Scaling& scaling, Colour colour) {
  const Job& job = scaling.points.front().job;
  const Node& node = job.cluster->node;
  std::string text = line(fmt::format("{} · nodes of {} {} ({})", wording(describe_work(job)), node.gpus,
                                      node.gpu.title, short_name(node)),
                          Tone::faint, colour);
  text += "\n" + render(scaling_rows(scaling, scaling.pays_until), colour) + "\n" +
          lines(scaling_advice(scaling), Tone::plain, colour);
  const auto falling = scaling.points | std::views::reverse;
  const auto largest =
      std::ranges::find_if(falling, [](const ScalePoint& point) { return point.forecast.has_value(); });
  if (largest == falling.end()) return text;
  text += note_lines(largest->forecast.value_or(Forecast()).prediction.notes, colour);
  return text +
         (job.price() && job.length ? line(msg::rate_line(describe_price(job)), Tone::faint, colour) : "");
}

}  // namespace meshplan
