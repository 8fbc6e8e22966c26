#include "gui/models/suggested_values.hpp"

#include <fmt/format.h>

#include <set>

#include "planner/job/job_file.hpp"

namespace meshplan::gui {
namespace {

constexpr std::size_t kMostSuggested = 8;
constexpr int kDoublings = 6;

// The job's own node, and the largest with each other GPU that its provider rents.
std::vector<std::string> nodes_beside(const Node& own, const Catalogue& catalogue) {
  std::vector<Node> nodes;
  for (const std::string& name : catalogue.node_names()) {
    try {
      nodes.push_back(catalogue.node(scalar(name, {})));
    } catch (const InputError&) {
      continue;  // The form says what is wrong with a user's profile.
    }
  }
  const bool has_peers = own.on_demand && !own.provider.empty();
  std::erase_if(nodes, [&](const Node& node) {
    return !node.on_demand || node.gpu.needs_own_software() || (has_peers && node.provider != own.provider);
  });
  std::ranges::stable_sort(nodes, std::greater<>(),
                           [](const Node& node) { return std::pair(node.gpu.memory.value(), node.gpus); });
  std::vector<std::string> values;
  std::set<std::string> gpus;
  if (!own.name.empty()) nodes.insert(nodes.begin(), own);
  for (const Node& node : nodes) {
    if (gpus.insert(node.gpu.title).second) values.push_back(node.name);
  }
  return values;
}

std::vector<std::string> doublings_around(const JobEdit::Typed& own) {
  std::vector<std::string> values;
  if (const auto* count = std::get_if<Count>(&own); count != nullptr && *count > 0) {
    Count least = *count;
    for (int i = 0; i < 2 && least % 2 == 0; ++i) least /= 2;
    for (int i = 0; i < kDoublings; ++i) values.push_back(std::to_string(least << i));
  } else if (const auto* number = std::get_if<double>(&own)) {
    for (const double factor : {0.25, 0.5, 1.0, 2.0, 4.0})
      values.push_back(fmt::format("{:g}", *number * factor));
  }
  return values;
}

}  // namespace

std::vector<std::string> suggested_values(const JobKey& key, const Outcome& outcome) {
  const Job& job = outcome.job();
  if (key.type == JobKey::Type::flag) return {"false", "true"};
  std::vector<std::string> values = key.path == "cluster.node"
                                        ? nodes_beside(job.cluster->node, job.catalogue)
                                        : key.choices_in(job.catalogue);
  if (values.empty() && !outcome.forecasts.empty()) {
    const JobEdits resolved = resolved_job(job, outcome.forecasts.front().prediction.scenario.workload);
    const auto own = std::ranges::find(resolved, key.path, &JobEdit::key);
    if (own != resolved.end()) values = doublings_around(own->value);
  }
  values.resize(std::min(values.size(), kMostSuggested));
  return values;
}

}  // namespace meshplan::gui
