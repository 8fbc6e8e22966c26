#include <fmt/core.h>

#include "base/text.hpp"
#include "planner/job/job_file.hpp"
#include "report/commands/json.hpp"
#include "report/commands/json_value.hpp"

namespace meshplan {
namespace {

// The value in YAML's flow style.
std::string flow(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_object()) return json.dump();
  std::string text;
  for (const auto& [key, value] : json.items())
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", key, flow(value));
  return "{" + text + "}";
}

}  // namespace

Json job_json(const Job& job, const Scenario& scenario) {
  Job filled = job;
  filled.run.storage_rate = storage_rate(job);
  Json json;
  for (const JobEdit& key : resolved_job(std::move(filled), scenario.workload)) {
    Json* entry = &json;
    for (const std::string& name : split(key.key, '.')) entry = &(*entry)[name];
    std::visit(Overloaded{[](std::monostate) {}, [&](const auto& value) { *entry = value; }}, key.value);
  }
  return json;
}

std::vector<FilledKey> resolved_keys(const Job& job, const Scenario& scenario) {
  const Json resolved = job_json(job, scenario);
  std::vector<FilledKey> keys;
  for (const auto& [section, entries] : resolved.items()) {
    if (!entries.is_object()) {
      keys.push_back({section, flow(entries)});
      continue;
    }
    for (const auto& [key, value] : entries.items())
      keys.push_back({fmt::format("{}.{}", section, key), flow(value)});
  }
  return keys;
}

std::vector<FilledKey> filled_in(const Job& job, const Scenario& scenario, const std::string& section) {
  std::vector<FilledKey> keys;
  for (const auto& [path, value] : resolved_keys(job, scenario)) {
    if (path.starts_with(section + ".") && job.document.nearest(path).path != path)
      keys.push_back({path.substr(section.size() + 1), value});
  }
  return keys;
}

}  // namespace meshplan
