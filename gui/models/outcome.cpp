#include "gui/models/outcome.hpp"

#include "planner/search/plan_search.hpp"
#include "report/commands/json.hpp"

namespace meshplan::gui {

Outcome plan_document(const Value& document, const Catalogue& catalogue, const std::stop_token& stop) {
  Outcome outcome{document, plan_capacity(read_cluster_space(document, catalogue), {.stop = stop})};
  const Plan& plan = outcome.capacity.plan;
  for (const Choice& choice : plan.choices) outcome.forecasts.push_back(choice.forecast);
  if (plan.choices.empty() &&
      std::ranges::any_of(plan.rejected, [](const Rejection& each) { return each.memory.has_value(); }))
    outcome.forecasts.push_back(forecast(outcome.job(), PlanSearch(outcome.job(), stop).choose()));
  return outcome;
}

JobEdits pinning_edits(const Cluster& cluster) {
  const Node& node = cluster.node;
  const bool fills_nodes = cluster.gpus % node.gpus == 0 && !node.gpu.is_cpu;
  return {
      fills_nodes ? JobEdit("cluster.nodes", cluster.nodes()) : JobEdit("cluster.gpus", cluster.gpus),
      node.name.empty() ? JobEdit("cluster.gpus_per_node", node.gpus) : JobEdit("cluster.node", node.name)};
}

JobEdits pinning_edits(const Job& job, const Forecast& forecast) {
  const Scenario& scenario = forecast.prediction.scenario;
  JobEdits edits{{"training.framework", scenario.workload.framework->name}};
  for (const auto& [key, value] : filled_in(job, scenario, "layout"))
    edits.emplace_back("layout." + key, value);
  return edits;
}

Value Selection::document() const {
  Value pinned = outcome->document;
  apply_edits(pinned, pinning_edits(*outcome->job().cluster));
  if (index > 0) apply_edits(pinned, pinning_edits(outcome->job(), outcome->forecasts.at(index)));
  return pinned;
}

}  // namespace meshplan::gui
