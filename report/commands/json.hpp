// Results as one JSON object. docs/results.md lists the keys.
#pragma once

#include <string>

#include "planner/search/estimate.hpp"
#include "planner/search/plan.hpp"

namespace meshplan {

std::string to_json(const Job& job, const Estimate& estimate);

// A key of the resolved job, with its value as `--set` takes it.
struct FilledKey {
  std::string key;
  std::string value;
};

// Every key, dotted.
std::vector<FilledKey> resolved_keys(const Job& job, const Scenario& scenario);

}  // namespace meshplan
