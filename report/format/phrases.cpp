#include "report/format/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/messages/data.hpp"
#include "base/messages/plan.hpp"
#include "base/messages/tasks.hpp"
#include "base/text.hpp"
#include "hwprofiles/topology.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/job/prices.hpp"

namespace meshplan {
namespace {

Message describe_batch(const Architecture& model, const Recipe& recipe) {
  const std::string size = fmt::format("{}x{}", recipe.image.height, recipe.image.width);
  if (model.sample == SampleKind::features) return msg::work_samples(recipe.global_batch);
  if (model.sample == SampleKind::image) return msg::work_images(recipe.global_batch, size);
  if (recipe.batches && recipe.batching != Batching::packed && recipe.images == 0)
    return msg::work_samples_of(recipe.global_batch, std::llround(real_tokens_per_item(recipe)));
  if (recipe.images == 0 && takes_pairs(recipe.task) && recipe.batching != Batching::packed)
    return msg::work_pairs(recipe.global_batch, recipe.seq_len);
  if (recipe.images == 0) return msg::work_tokens(recipe.global_batch, recipe.seq_len);
  return msg::work_tokens_and_images(recipe.global_batch, recipe.seq_len, recipe.images, size);
}

std::string gbps(ByteRate rate) { return format_number(rate / kGbitPerSecond) + " Gb/s"; }

Message describe_need(const NetworkNeed& need, const Network& own) {
  const std::string kind = need.kind == own.kind ? own.fabric.title : "InfiniBand";
  if (!need.helps) return msg::scaling_never_helps(kind);
  const Percent efficient{kWellUsed};
  Message helps = need.well_used
                      ? msg::scaling_helps_from(kind, gbps(*need.helps), efficient, gbps(*need.well_used))
                      : msg::scaling_never_efficient(kind, gbps(*need.helps), efficient);
  return need.kind == own.kind ? msg::scaling_own_network(helps, gbps(own.rate)) : helps;
}

Message describe_paying(const Scaling& scaling, Count nodes) {
  const auto& points = scaling.points;
  const auto at = std::ranges::find(points, nodes, &ScalePoint::nodes);
  if (at + 1 == points.end()) return nodes > 1 ? msg::scaling_still_pays(nodes) : msg::scaling_one_tried();
  const auto next = std::ranges::find_if(at + 1, points.end(),
                                         [](const ScalePoint& point) { return point.forecast.has_value(); });
  const Message stop = nodes == 1 ? msg::scaling_stay_on_one() : msg::scaling_stops_paying(nodes);
  if (next == points.end()) return msg::scaling_no_layout(stop);
  if (next->speedup < at->speedup)
    return msg::scaling_slower(stop, next->nodes(), format_number(at->speedup / next->speedup));
  return msg::scaling_diminishes(stop, Percent{kPayingShare});
}

// What the first layout pays for its lack of memory, and the second does not.
Messages spared_by(const Workload& few, const Workload& many) {
  const Layout& a = few.layout;
  const Layout& b = many.layout;
  Messages causes;
  const auto layers = [&](const Layout& layout) {
    return std::pair(layout.recompute, layout.recompute_layers.value_or(few.model().layers()));
  };
  if (a.offload > b.offload) causes.push_back(msg::part_offload);
  if (layers(a) > layers(b)) causes.push_back(msg::scaling_cause_recomputation);
  if (a.gpus_per_replica() > b.gpus_per_replica()) causes.push_back(msg::scaling_cause_split);
  if (a.micro_batch < b.micro_batch) causes.push_back(msg::scaling_cause_micro_batch);
  if (few.stack.reshard_after_forward && !many.stack.reshard_after_forward)
    causes.push_back(msg::scaling_cause_traffic);
  return causes;
}

Messages describe_above_ideal(const Scaling& scaling) {
  // Less than this would be shown as 100%.
  constexpr double kAboveIdeal = 1.005;
  std::vector<Count> nodes;
  const Workload* first = nullptr;
  Messages causes;
  for (const ScalePoint& point : scaling.points) {
    if (!point.forecast) continue;
    const Workload& workload = point.forecast->prediction.scenario.workload;
    if (first == nullptr) first = &workload;
    if (point.efficiency < kAboveIdeal) continue;
    nodes.push_back(point.nodes());
    if (causes.empty()) causes = spared_by(*first, workload);
  }
  if (nodes.empty()) return {};
  return {msg::scaling_above_ideal(
      joined(nodes, msg::list_and),
      causes.empty() ? Message() : msg::scaling_spares(joined(causes, msg::list_and)))};
}

}  // namespace

std::optional<Seconds> run_time(const Forecast& forecast) {
  return forecast.run ? std::optional(forecast.run->time) : std::nullopt;
}

std::optional<Usd> run_cost(const Forecast& forecast) {
  return forecast.run ? forecast.run->cost : std::nullopt;
}

Cluster rented_cluster(const ClusterPlan& plan) {
  const bool is_shared = plan.at_once * plan.rounds > 1;
  return is_shared ? Cluster{plan.node(), plan.nodes * plan.node().gpus} : *plan.job->cluster;
}

Message describe_nodes(Count nodes, const Node& node) {
  return msg::verbatim(fmt::format("{} x {}", nodes, short_name(node)));
}

Message describe_cluster(const Cluster& cluster) {
  const Node& node = cluster.node;
  const Count nodes = cluster.nodes();
  Message gpus = msg::space(cluster.gpus, node.gpu.title);
  const Count slices = slices_of(cluster);
  if (node.intra_node.domain && (slices > 1 || torus_of(cluster)))
    gpus = msg::comma(gpus, describe_slices(cluster));
  if (slices > 1) {
    gpus = msg::comma(
        gpus, fmt::format("{:g} Gb/s {}", node.network.rate / kGbitPerSecond, node.network.fabric.title));
  } else if (cluster.gpus > 1) {
    gpus = msg::comma(gpus, node.intra_node.fabric.title);
  }
  if (node.name.empty())
    return msg::with_aside((nodes > 1 ? msg::cluster_of_nodes : msg::cluster_of_one_node)(nodes), gpus);
  const std::filesystem::path path = node.name;
  return msg::with_aside(fmt::format("{} x {}", nodes, path.is_absolute() ? path.stem().string() : node.name),
                         gpus);
}

Message describe_cluster(const ClusterPlan& plan) { return describe_cluster(rented_cluster(plan)); }

Message describe_work(const Job& job) {
  const Recipe& recipe = job.recipe;
  const Architecture& model = *job.model.architecture;
  const Message method =
      recipe.method == Method::full
          ? msg::work_full_training()
          : msg::work_adapter_rank(recipe.method == Method::lora ? "LoRA" : "QLoRA", recipe.lora.rank);
  return msg::dotted(
      msg::dotted(model.name, is_plain(recipe.task) ? method : msg::work_task(recipe.task, method)),
      msg::dotted(recipe.precision, describe_batch(model, recipe)));
}

Message headline(const Job& job) { return msg::dotted(describe_work(job), describe_cluster(*job.cluster)); }

Message recommendation(const Job& job, const Forecast& forecast) {
  const Workload& workload = forecast.prediction.scenario.workload;
  const std::string& framework = workload.framework->name;
  return framework == home_framework(job)->name
             ? msg::recommend_layout(describe_layout(workload))
             : msg::recommend_layout_under(describe_layout(workload), framework);
}

Message with_offload(const Argument& text, const Layout& layout) {
  return layout.offload == Offload::none ? msg::verbatim(text) : msg::comma(text, msg::part_offload);
}

Message describe_briefly(const Job& job, const Workload& workload) {
  const std::string& framework = workload.framework->name;
  Message layout =
      with_offload(msg::comma(title_of(workload.layout), describe_mesh(workload)), workload.layout);
  return framework == home_framework(job)->name ? layout : msg::with_aside(layout, framework);
}

Message describe_total(Seconds time, std::optional<Usd> cost) {
  return cost ? msg::figure_time_and_cost(time, *cost) : msg::verbatim(time);
}

Message describe_length(const Job& job, const Forecast& forecast) {
  if (!forecast.run || !job.length) return {};
  constexpr EnumMap<LengthUnit, const MessageKindOf<2>*> kKinds{
      {&msg::figure_length_tokens, &msg::figure_length_samples, &msg::figure_length_steps}};
  return (*kKinds[job.length->unit])(format_count(real(job.length->amount) * job.length->epochs),
                                     describe_total(forecast.run->time, forecast.run->cost));
}

Message figures(const Job& job, const Forecast& forecast) {
  const Prediction& prediction = forecast.prediction;
  const Message range = msg::figure_range(prediction.fastest, prediction.slowest);
  const Message memory = msg::figure_memory(format_number(prediction.memory.device / kGiB),
                                            format_number(job.cluster->node.gpu.memory / kGiB));
  return separated(msg::dotted, {msg::with_aside(msg::figure_step(prediction.time.step), range), memory,
                                 describe_length(job, forecast)});
}

Message describe_fit(const Prediction& prediction) {
  return msg::figure_fits(chance_of(prediction.fit_probability));
}

Message describe_throughput(const Job& job, const Forecast& forecast) {
  if (job.model.architecture->sample != SampleKind::sequence) return {};
  const double tokens = forecast.prediction.tokens_per_second();
  // A forecast is good for three digits at most.
  const double unit = std::pow(10, std::floor(std::log10(tokens)) - 2);
  const Message rate = msg::figure_tokens_a_second(format_count(std::round(tokens / unit) * unit));
  const std::optional<Usd> cost = cost_of_million_tokens(job, forecast);
  return cost ? msg::comma(rate, msg::figure_million_tokens("$" + format_number(cost->value()))) : rate;
}

std::vector<FigureCard> figure_cards(const Job& job, const Forecast& forecast) {
  const auto& [prediction, run, data] = forecast;
  const Gpu& gpu = job.cluster->node.gpu;
  const Message capacity = msg::figure_of_capacity(gpu.memory);
  std::vector<FigureCard> cards;
  if (run && run->cost && run->cost_p90)
    cards.push_back({msg::title_cost, msg::verbatim(*run->cost), msg::figure_p90(*run->cost_p90)});
  if (run) cards.push_back({msg::title_time, msg::verbatim(run->time), msg::figure_p90(run->time_p90)});
  cards.push_back({msg::title_step, msg::verbatim(prediction.time.step),
                   msg::figure_range(prediction.fastest, prediction.slowest)});
  cards.push_back({gpu.is_cpu ? msg::title_process_memory : msg::title_gpu_memory,
                   msg::verbatim(prediction.memory.device),
                   prediction.fits() ? msg::comma(capacity, describe_fit(prediction)) : capacity});
  return cards;
}

Message describe_effective_batch(const Workload& workload) {
  return msg::effective_batch(workload.recipe.global_batch, workload.mesh().dp(), workload.layout.micro_batch,
                              workload.micro_batches());
}

Messages describe_whole_run(const RunTotal& run) {
  const Message when =
      run.downtime.checkpoints > 0 ? msg::whole_run_interval(run.interval) : msg::whole_run_no_checkpoint();
  Message medians = msg::whole_run_medians(describe_total(run.time_p90, run.cost_p90));
  if (run.evaluation > Seconds()) {
    medians = msg::space(medians, msg::whole_run_startup_and_evaluation(run.startup, run.evaluation));
  } else if (run.startup > Seconds()) {
    medians = msg::space(medians, msg::whole_run_startup(run.startup));
  }
  return {medians,
          msg::whole_run_checkpoints(run.checkpoint.size, run.checkpoint.write, when,
                                     fmt::format("{:.2g}", run.downtime.failures), Percent{run.goodput()})};
}

Message describe_effort(const SearchEffort& effort) {
  const std::string layouts = format_count(real(effort.layouts));
  const std::string simulated = format_count(real(effort.simulated));
  return effort.gap > 0 ? msg::effort_with_gap(layouts, simulated, with_decimals(100 * effort.gap, 1))
                        : msg::effort_proven(layouts, simulated);
}

Message describe_price(const Job& job) {
  const std::optional<Price>& price = job.price();
  if (!price) return msg::rate_unknown;
  Message date = price->date.empty() ? msg::rate_as_given() : msg::verbatim(price->date);
  if (price->date == "undated") date = msg::rate_undated;
  return msg::rate_per_node_hour(price->rate * kHour, job.spot ? msg::rate_spot : msg::rate_on_demand, date);
}

Message describe_goal(const Goal& goal) {
  std::vector<Argument> limits;
  if (goal.deadline) limits.emplace_back(*goal.deadline);
  if (goal.budget) limits.emplace_back(*goal.budget);
  const auto& best = goal.minimize == Minimize::cost ? msg::choice_cheapest : msg::choice_fastest;
  return limits.empty() ? best() : msg::choice_within(best, joined(limits, msg::list_and));
}

Message describe_packing(const ClusterPlan& plan) {
  const Count gpus = plan.job->cluster->gpus;
  return msg::packing_of_trials(
      (gpus > 1 ? msg::packing_gpus : msg::packing_one_gpu)(gpus), plan.at_once,
      (plan.rounds > 1 ? msg::packing_rounds : msg::packing_one_round)(plan.rounds));
}

Message describe_choice(const Capacity& capacity, const ClusterPlan& chosen) {
  const Job& asked = capacity.asked;
  Message cluster = describe_cluster(chosen);
  if (asked.trials > 1) cluster = msg::choice_for_trials(cluster, asked.trials, describe_packing(chosen));
  return msg::choice_take(cluster, describe_total(chosen.time, chosen.cost), describe_goal(asked.goal));
}

Messages describe_nearest(const Capacity& capacity) {
  const Goal& goal = capacity.asked.goal;
  Messages sentences;
  for (const ClusterPlan& plan : capacity.nearest) {
    Messages limits;
    if (goal.deadline && plan.time > *goal.deadline) limits.push_back(msg::nearest_deadline(plan.time));
    if (goal.budget && plan.cost > goal.budget)
      limits.push_back(msg::nearest_budget(plan.cost.value_or(Usd())));
    sentences.push_back(msg::nearest_possible(joined(limits, msg::list_and), describe_cluster(plan),
                                              describe_total(plan.time, plan.cost)));
  }
  return sentences;
}

void add_switches(Switches& switches, const Job& job, const Forecast& forecast) {
  const Switches own = switches_of(job, forecast.prediction.scenario.workload);
  for (const SearchedSwitch each : all_of<SearchedSwitch>()) switches[each] = switches[each] || own[each];
}

Messages describe_turned_on(const Switches& switches) {
  if (switches == Switches()) return {};
  return {msg::plans_turn_on(joined(as_settings(edits_of(switches)), msg::list_and))};
}

Messages scaling_advice(const Scaling& scaling) {
  if (!scaling.pays_until) return {msg::scaling_nothing_fits()};
  const Job& job = scaling.points.front().job;
  Messages advice{describe_paying(scaling, *scaling.pays_until)};
  std::ranges::copy(describe_above_ideal(scaling), std::back_inserter(advice));
  Switches switches;
  for (const ScalePoint& point : scaling.points) {
    if (point.forecast) add_switches(switches, point.job, *point.forecast);
  }
  std::ranges::copy(describe_turned_on(switches), std::back_inserter(advice));
  if (scaling.unpinned) {
    const Prediction& open = scaling.unpinned->prediction;
    advice.push_back(msg::scaling_layout_is_cause(open.scenario.cluster->nodes(),
                                                  describe_layout(open.scenario.workload), open.time.step));
  }
  for (const NetworkNeed& need : scaling.network)
    advice.push_back(describe_need(need, job.cluster->node.network));
  std::vector<Count> limited;
  for (const ScalePoint& point : scaling.points) {
    if (point.batch_limits) limited.push_back(point.nodes());
  }
  if (!limited.empty())
    advice.push_back(msg::scaling_batch_limits(joined(limited, msg::list_and), job.recipe.global_batch));
  return advice;
}

}  // namespace meshplan
