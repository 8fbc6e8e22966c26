#include "gui/models/outcome.hpp"

#include "planner/capacity/what_if.hpp"
#include "planner/job/job_file.hpp"
#include "planner/search/plan_search.hpp"

namespace meshplan::gui {
namespace {

// On a given cluster every edit is planned at once, which leaves no time to plan each option too.
Capacity capacity_of(const ClusterSpace& space, const std::stop_token& stop) {
  if (space.is_open()) return plan_capacity(space, {.stop = stop});
  const Job& job = space.job();
  Capacity capacity{.asked = job, .job = job, .plan = plan(job, Extras::remedies, stop)};
  if (capacity.is_answered())
    capacity.plan.switches = reliances_of(job, capacity.plan.choices.front().forecast.prediction);
  return capacity;
}

}  // namespace

Outcome plan_document(const Value& document, const Catalogue& catalogue, const std::stop_token& stop) {
  Outcome outcome{document, capacity_of(read_cluster_space(document, catalogue), stop)};
  const Plan& plan = outcome.capacity.plan;
  for (const Choice& choice : plan.choices) outcome.forecasts.push_back(choice.forecast);
  if (plan.choices.empty() &&
      std::ranges::any_of(plan.rejected, [](const Rejection& each) { return each.memory.has_value(); }))
    outcome.forecasts.push_back(forecast(outcome.job(), PlanSearch(outcome.job(), stop).choose()));
  return outcome;
}

Capacity with_offers(const Outcome& outcome, const std::stop_token& stop) {
  Capacity capacity = outcome.capacity;
  if (capacity.clusters == 0 && capacity.is_answered())
    capacity.plan = plan(capacity.job, Extras::offers, stop);
  return capacity;
}

JobEdits pinning_edits(const Cluster& cluster) {
  const Node& node = cluster.node;
  const bool fills_nodes = cluster.gpus % node.gpus == 0 && !node.gpu.is_cpu;
  return {
      fills_nodes ? JobEdit("cluster.nodes", cluster.nodes()) : JobEdit("cluster.gpus", cluster.gpus),
      node.name.empty() ? JobEdit("cluster.gpus_per_node", node.gpus) : JobEdit("cluster.node", node.name)};
}

JobEdits pinning_edits(const Job& job, const Forecast& forecast) {
  JobEdits edits = resolved_job(job, forecast.prediction.scenario.workload);
  std::erase_if(edits, [&](const JobEdit& edit) {
    const bool is_open = edit.key.starts_with("layout.") && job.document.nearest(edit.key).path != edit.key;
    return !is_open && edit.key != "training.framework";
  });
  std::ranges::move(edits_of(switches_of(job, forecast.prediction.scenario.workload)),
                    std::back_inserter(edits));
  return edits;
}

Value Selection::document() const {
  Value pinned = outcome->document;
  apply_edits(pinned, pinning_edits(*outcome->job().cluster));
  if (const std::optional<ClusterPlan>& chosen = outcome->capacity.chosen)
    apply_edits(pinned, framework_edits(*chosen));
  if (!is_recommended()) apply_edits(pinned, pinning_edits(outcome->job(), *forecast()));
  return pinned;
}

}  // namespace meshplan::gui
