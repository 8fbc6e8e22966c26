// The job file. docs/job.md describes it.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

// `model`, if given, is what the document names, and saves reading or fetching it again.
Job read_job(Value document, const Catalogue& catalogue, const std::optional<Model>& model = std::nullopt);

// Sets a dotted key, and drops the keys that it stands in for, such as `cluster.gpus` for `cluster.nodes`.
void override_key(Value& document, const std::string& key, Value value);

// Applies "layout.tp=2", whose value is YAML.
void apply_setting(Value& document, const std::string& setting, const std::string& flag = "--set");

}  // namespace meshplan
