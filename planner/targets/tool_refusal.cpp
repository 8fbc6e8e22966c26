#include "planner/targets/tool_refusal.hpp"

#include <mutex>

#include "planner/targets/plan_context.hpp"
#include "planner/targets/target.hpp"

namespace meshplan {
namespace {

// Reading a target takes longer than a small search.
const Target& kept_target(const std::string& framework) {
  static std::mutex mutex;
  static std::map<std::string, Target> kept;
  const std::scoped_lock lock(mutex);
  if (!kept.contains(framework)) kept[framework] = read_target(scalar(usual_target(framework), {}));
  return kept.at(framework);
}

}  // namespace

std::optional<Message> tool_refusal(const Job& job, const Scenario& scenario) {
  const Target& target = kept_target(scenario.workload.framework->name);
  if (target.all("cannot").empty()) return std::nullopt;
  TemplateContext context = layout_context(job, scenario);
  target.define(context);
  return target.objection("cannot", context);
}

}  // namespace meshplan
