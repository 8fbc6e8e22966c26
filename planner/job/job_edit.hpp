// Changes that the program makes to a job. A JobEdit is a value, so a name is never mistaken for YAML.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

// Leaves a key, or a whole section, to its default or to the search.
inline constexpr std::monostate kOpen;

// As with `--set`, a key drops those that it stands in for, such as `cluster.gpus` for `cluster.nodes`.
void apply_edits(Value& document, const JobEdits& edits);

// The job that the edited document describes, so defaults follow the edits. It may throw InputError.
Job edited(const Job& job, const JobEdits& edits);

// Each as `--set` takes it, such as "layout.tp=2". This is for output alone.
std::vector<std::string> as_settings(const JobEdits& edits);

}  // namespace meshplan
