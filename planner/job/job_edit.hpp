// Changes that the program makes to a job. They are values, so a name is never mistaken for YAML.
#pragma once

#include <variant>

#include "planner/job/job.hpp"

namespace meshplan {

// One key and its new value: {"cluster.nodes", 2}, {"training.method", Method::lora}, or {"layout", kOpen}.
struct JobEdit {
  using Typed = std::variant<std::monostate, bool, Count, double, std::string>;

  JobEdit(std::string dotted, Typed typed) : key(std::move(dotted)), value(std::move(typed)) {}
  JobEdit(std::string dotted, NamedEnum auto choice)
      : key(std::move(dotted)), value(std::string(name_of(choice))) {}

  std::string key;
  Typed value;  // A number is in the key's own unit, such as GiB.
};

using JobEdits = std::vector<JobEdit>;

// Leaves a key, or a whole section, to its default or to the search.
inline constexpr std::monostate kOpen;

// As with `--set`, a key drops those that it stands in for, such as `cluster.gpus` for `cluster.nodes`.
void apply_edits(Value& document, const JobEdits& edits);

// The job that the edited document describes, so defaults follow the edits. It may throw InputError.
Job edited(const Job& job, const JobEdits& edits);

// Each as `--set` takes it, such as "layout.tp=2". This is for output alone.
std::vector<std::string> as_settings(const JobEdits& edits);

}  // namespace meshplan
