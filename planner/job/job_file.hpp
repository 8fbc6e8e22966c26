// The job file. docs/job.md describes it.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

// `model`, if given, is what the document names, and saves reading or fetching it again.
Job read_job(Value document, const Catalogue& catalogue, const std::optional<Model>& model = std::nullopt);

// Every key of the job, with each choice made as in the workload. Read back, they give that workload again.
JobEdits resolved_job(Job job, const Workload& workload);

// Sets a dotted key, and drops the keys that it stands in for, such as `cluster.gpus` for `cluster.nodes`.
void override_key(Value& document, const std::string& key, Value value);

// Applies what a user typed, such as "layout.tp=2". The value is YAML.
void apply_setting(Value& document, const std::string& setting, const std::string& flag = "--set");

}  // namespace meshplan
