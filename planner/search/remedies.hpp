// When a job does not fit, or barely: the smallest changes that would, the least disturbing first.
#pragma once

#include "planner/forecast/forecast.hpp"
#include "planner/search/changes.hpp"
#include "planner/search/plan_search.hpp"

namespace meshplan {

struct Remedy {
  Message change;
  JobEdits edits;
  Forecast forecast;
};

// Each has a layout that was searched anew.
std::vector<Remedy> find_remedies(const Job& job, const Framework& framework, const std::stop_token& stop);

// What would be recommended for the job, if that is a safe fit.
std::optional<Forecast> safe_forecast(const Job& given, const std::stop_token& stop);

}  // namespace meshplan
