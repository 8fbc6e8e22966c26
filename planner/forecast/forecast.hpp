// A prediction for one step, carried over the whole run and its price.
#pragma once

#include "planner/forecast/data_use.hpp"
#include "planner/forecast/whole_run.hpp"
#include "sim/prediction.hpp"

namespace meshplan {

struct Forecast {
  Prediction prediction;
  std::optional<RunTotal> run;  // None where the job gives no length.
  std::optional<DataUse> data;
};

// `known` is as predict() takes it.
Forecast forecast(const Job& job, const Scenario& scenario, const std::optional<MemoryUse>& known = {});

// The whole run's cost over its tokens, or without a length, a step's. None without tokens or a price.
std::optional<Usd> cost_of_million_tokens(const Job& job, const Forecast& forecast);

// "spot" or "on-demand".
Message price_kind(const Job& job);

// The job's scenario with a plain default for each open choice. Refuses one that cannot run.
Scenario plain_scenario(const Job& job);

}  // namespace meshplan
