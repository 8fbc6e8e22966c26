// When nothing fits: the smallest changes that would, each one planned.
#pragma once

#include "planner/forecast/forecast.hpp"
#include "planner/search/plan_search.hpp"

namespace meshplan {

struct Remedy {
  Message change;                     // in words
  std::vector<std::string> settings;  // as `--set` takes them
  Forecast forecast;
};

std::vector<Remedy> find_remedies(const Job& job, const PlanSearch& plan_search);

// The job with some settings changed, and what would be recommended for it, if that is a safe fit.
std::optional<Forecast> try_settings(const Job& job, const std::vector<std::string>& settings);

}  // namespace meshplan
