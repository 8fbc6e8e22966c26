#include "report/format/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "planner/forecast/explain.hpp"

namespace meshplan {
namespace {

std::string describe_batch(const Architecture& model, const Recipe& recipe) {
  const std::string size = fmt::format("{}x{}", recipe.image.height, recipe.image.width);
  if (model.sample == SampleKind::features) return fmt::format("{} samples", recipe.global_batch);
  if (model.sample == SampleKind::image) return fmt::format("{} images of {}", recipe.global_batch, size);
  return fmt::format(
      "{} x {} tokens{}", recipe.global_batch, recipe.seq_len,
      recipe.images > 0 ? fmt::format(" (each with {} x {} pixels)", recipe.images, size) : "");
}

std::string gbps(ByteRate rate) { return format_number(rate / kGbitPerSecond) + " Gb/s"; }

std::string describe_need(const NetworkNeed& need, const Network& own) {
  const std::string kind = need.kind == own.kind ? own.fabric.title : "InfiniBand";
  if (!need.helps) return fmt::format("Over {}, a second node helps at no speed.", kind);
  const std::string used = need.well_used ? "from " + gbps(*need.well_used) : "at no speed";
  return fmt::format("Over {}, a second node helps from {} a node, and is {} efficient {}.{}", kind,
                     gbps(*need.helps), percent(kWellUsed), used,
                     need.kind == own.kind ? fmt::format(" This one has {}.", gbps(own.rate)) : "");
}

std::string describe_paying(const Scaling& scaling, Count nodes) {
  const auto& points = scaling.points;
  const auto at = std::ranges::find(points, nodes, &ScalePoint::nodes);
  if (at + 1 == points.end())
    return nodes > 1 ? fmt::format("Adding nodes still pays at {}.", nodes) : "One node was tried.";
  const auto next = std::ranges::find_if(at + 1, points.end(),
                                         [](const ScalePoint& point) { return point.forecast.has_value(); });
  const std::string stop =
      nodes == 1 ? "Stay on one node" : fmt::format("Adding nodes stops paying after {}", nodes);
  if (next == points.end()) return stop + ": no layout runs on more.";
  if (next->speedup < at->speedup)
    return fmt::format("{}: {} nodes are {} times slower.", stop, next->nodes(),
                       format_number(at->speedup / next->speedup));
  return fmt::format("{}: each further one gives under {} of what the first did.", stop,
                     percent(kPayingShare));
}

}  // namespace

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string describe_cluster(const Cluster& cluster) {
  const Node& node = cluster.node;
  std::string gpus = fmt::format("{} {}", cluster.gpus, node.gpu.title);
  if (cluster.nodes() > 1) {
    gpus += fmt::format(", {:g} Gb/s {}", node.network.rate / kGbitPerSecond, node.network.fabric.title);
  } else if (cluster.gpus > 1) {
    gpus += ", " + node.intra_node.fabric.title;
  }
  if (node.name.empty())
    return fmt::format("{} node{} ({})", cluster.nodes(), cluster.nodes() > 1 ? "s" : "", gpus);
  const std::filesystem::path path = node.name;
  return fmt::format("{} x {} ({})", cluster.nodes(), path.is_absolute() ? path.stem().string() : node.name,
                     gpus);
}

std::string describe_cluster(const ClusterPlan& cluster_plan) {
  const bool is_shared = cluster_plan.at_once * cluster_plan.rounds > 1;
  return describe_cluster(is_shared
                              ? Cluster{cluster_plan.node(), cluster_plan.nodes * cluster_plan.node().gpus}
                              : *cluster_plan.job->cluster);
}

std::string describe_work(const Job& job) {
  const Recipe& recipe = job.recipe;
  const std::string method =
      recipe.method == Method::full
          ? "full training"
          : fmt::format("{} rank {}", recipe.method == Method::lora ? "LoRA" : "QLoRA", recipe.lora.rank);
  return fmt::format("{} · {} · {} · {} a step", job.model.architecture->name, method,
                     name_of(recipe.precision), describe_batch(*job.model.architecture, recipe));
}

std::string headline(const Job& job) { return describe_work(job) + " · " + describe_cluster(*job.cluster); }

std::string recommendation(const Job& job, const Forecast& forecast) {
  const Workload& workload = forecast.prediction.scenario.workload;
  const std::string& framework = workload.framework->name;
  return fmt::format("Use {}{}.", describe_layout(workload),
                     framework == home_framework(job)->name ? "" : ", under " + framework);
}

std::string describe_briefly(const Job& job, const Workload& workload) {
  const std::string& framework = workload.framework->name;
  return fmt::format("{}, {}{}{}", title_of(workload.layout), describe_mesh(workload),
                     workload.layout.offload != Offload::none ? ", offload" : "",
                     framework == home_framework(job)->name ? "" : " (" + framework + ")");
}

std::string describe_total(Seconds time, std::optional<Usd> cost) {
  return format_duration(time) + (cost ? " for " + format_usd(*cost) : "");
}

std::string describe_total(const RunTotal& run) { return describe_total(run.time, run.cost); }

std::string figures(const Job& job, const Forecast& forecast) {
  const Prediction& prediction = forecast.prediction;
  std::string text = fmt::format("{} a step ({} to {}) · {} of {} GiB", format_duration(prediction.time.step),
                                 format_duration(prediction.fastest), format_duration(prediction.slowest),
                                 format_number(prediction.memory.device / kGiB),
                                 format_number(job.cluster->node.gpu.memory / kGiB));
  if (forecast.run && job.length) {
    text += fmt::format(" · {} {} in {}", format_count(real(job.length->amount) * job.length->epochs),
                        name_of(job.length->unit), describe_total(*forecast.run));
  }
  return text;
}

std::vector<FigureCard> figure_cards(const Job& job, const Forecast& forecast) {
  const auto& [prediction, run] = forecast;
  std::vector<FigureCard> cards;
  if (run && run->cost && run->cost_p90)
    cards.push_back({"Cost", format_usd(*run->cost), "9 in 10 under " + format_usd(*run->cost_p90)});
  if (run)
    cards.push_back({"Time", format_duration(run->time), "9 in 10 under " + format_duration(run->time_p90)});
  cards.push_back({"Step", format_duration(prediction.time.step),
                   format_duration(prediction.fastest) + " to " + format_duration(prediction.slowest)});
  cards.push_back({job.cluster->node.gpu.is_cpu ? "Memory a process" : "GPU memory",
                   format_bytes(prediction.memory.device),
                   "of " + format_bytes(job.cluster->node.gpu.memory) + (prediction.tight ? ", tight" : "")});
  return cards;
}

std::string describe_effective_batch(const Workload& workload) {
  return fmt::format("Effective batch: {} = dp {} x micro-batch {} x accumulation {}.",
                     workload.recipe.global_batch, workload.mesh().dp(), workload.layout.micro_batch,
                     workload.micro_batches());
}

std::vector<std::string> describe_whole_run(const RunTotal& run) {
  const Checkpoint& checkpoint = run.checkpoint;
  const std::string when = run.downtime.checkpoints > 0 ? "one every " + format_duration(run.interval)
                                                        : "none pays before the end";
  return {fmt::format("Time and cost are medians; 9 runs in 10 end within {}.",
                      describe_total(run.time_p90, run.cost_p90)),
          fmt::format("A checkpoint is {} and takes {} to write; {}. Expect {:.2g} failures, and {} goodput.",
                      format_bytes(checkpoint.size), format_duration(checkpoint.write), when,
                      run.downtime.failures, percent(run.goodput()))};
}

std::string describe_effort(const SearchEffort& effort) {
  return fmt::format("Searched {} layouts and simulated {}; none left can be {}faster.",
                     format_count(real(effort.layouts)), format_count(real(effort.simulated)),
                     effort.gap > 0 ? fmt::format("more than {:.1f}% ", 100 * effort.gap) : "");
}

std::string describe_price(const Job& job) {
  const std::optional<Price>& price = job.price();
  if (!price) return "unknown";
  return fmt::format("{} a node-hour, {}, {}", format_usd(price->rate * kHour),
                     job.spot ? "spot" : "on demand", price->date.empty() ? "as given" : price->date);
}

std::string describe_goal(const Goal& goal) {
  std::vector<std::string> limits;
  if (goal.deadline) limits.push_back(format_duration(*goal.deadline));
  if (goal.budget) limits.push_back(format_usd(*goal.budget));
  return std::string(goal.minimize == Minimize::cost ? "the cheapest" : "the fastest") +
         (limits.empty() ? "" : " within " + join(limits, "and"));
}

std::string describe_packing(const ClusterPlan& cluster_plan) {
  const Count gpus = cluster_plan.job->cluster->gpus;
  return fmt::format("{} GPU{} a trial, {} at once, {} round{}", gpus, gpus > 1 ? "s" : "",
                     cluster_plan.at_once, cluster_plan.rounds, cluster_plan.rounds > 1 ? "s" : "");
}

std::string describe_choice(const Capacity& capacity, const ClusterPlan& chosen) {
  const Job& asked = capacity.asked;
  const std::string trials =
      asked.trials > 1 ? fmt::format(" for {} trials, with {}", asked.trials, describe_packing(chosen)) : "";
  return fmt::format("Take {}{}: {}, {}.", describe_cluster(chosen), trials,
                     describe_total(chosen.time, chosen.cost), describe_goal(asked.goal));
}

std::vector<std::string> describe_nearest(const Capacity& capacity) {
  const Goal& goal = capacity.asked.goal;
  std::vector<std::string> sentences;
  for (const ClusterPlan& cluster_plan : capacity.nearest) {
    std::vector<std::string> limits;
    if (goal.deadline && cluster_plan.time > *goal.deadline)
      limits.push_back("deadline is " + format_duration(cluster_plan.time));
    if (goal.budget && cluster_plan.cost > goal.budget)
      limits.push_back("budget is " + format_usd(cluster_plan.cost.value_or(Usd())));
    sentences.push_back(fmt::format("The nearest possible {}: {} takes {}.", join(limits, "and"),
                                    describe_cluster(cluster_plan),
                                    describe_total(cluster_plan.time, cluster_plan.cost)));
  }
  return sentences;
}

std::vector<std::string> scaling_advice(const Scaling& scaling) {
  if (!scaling.pays_until) return {"Nothing fits on any of these sizes; `meshplan plan` says what would."};
  const Job& job = scaling.points.front().job;
  std::vector<std::string> advice{describe_paying(scaling, *scaling.pays_until)};
  if (const std::optional<Forecast>& open = scaling.unpinned) {
    advice.push_back(fmt::format("The job's own layout is the cause: on {} nodes, {} takes {} a step.",
                                 open->prediction.scenario.cluster->nodes(),
                                 describe_layout(open->prediction.scenario.workload),
                                 format_duration(open->prediction.time.step)));
  }
  for (const NetworkNeed& need : scaling.network)
    advice.push_back(describe_need(need, job.cluster->node.network));
  std::vector<std::string> limited;
  for (const ScalePoint& point : scaling.points) {
    if (point.batch_limits) limited.push_back(std::to_string(point.nodes()));
  }
  if (!limited.empty()) {
    advice.push_back(
        fmt::format("On {} nodes the global batch of {} limits scaling: one that grew with the nodes would "
                    "do better, but changes convergence.",
                    join(limited, "and"), job.recipe.global_batch));
  }
  return advice;
}

}  // namespace meshplan
