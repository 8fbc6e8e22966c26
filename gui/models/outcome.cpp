#include "gui/models/outcome.hpp"

#include <fmt/format.h>
#include "planner/export/template.hpp"
#include "planner/job/job_file.hpp"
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

std::vector<std::string> pins_of(const Cluster& cluster) {
  std::vector<std::string> settings{cluster.gpus % cluster.node.gpus == 0
                                        ? "cluster.nodes=" + std::to_string(cluster.nodes())
                                        : "cluster.gpus=" + std::to_string(cluster.gpus)};
  settings.push_back(cluster.node.name.empty() ? "cluster.gpus_per_node=" + std::to_string(cluster.node.gpus)
                                               : "cluster.node=" + quote(cluster.node.name, Syntax::data));
  if (cluster.node.gpu.is_cpu) settings.front() = "cluster.gpus=" + std::to_string(cluster.gpus);
  return settings;
}

std::vector<std::string> pins_of(const Job& job, const Forecast& forecast) {
  const Scenario& scenario = forecast.prediction.scenario;
  std::vector<std::string> settings{"training.framework=" +
                                    quote(scenario.workload.framework->name, Syntax::data)};
  for (const auto& [key, value] : filled_in(job, scenario, "layout"))
    settings.push_back(fmt::format("layout.{}={}", key, value));
  return settings;
}

Value Selection::document() const {
  Value pinned = outcome->document;
  for (const std::string& setting : pins_of(*outcome->job().cluster)) apply_setting(pinned, setting);
  if (index == 0) return pinned;
  for (const std::string& setting : pins_of(outcome->job(), outcome->forecasts.at(index)))
    apply_setting(pinned, setting);
  return pinned;
}

}  // namespace meshplan::gui
