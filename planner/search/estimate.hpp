// The answer to "what will this layout do?".
#pragma once

#include "planner/search/remedies.hpp"

namespace meshplan {

struct Estimate {
  Forecast forecast;
  std::vector<Remedy>
      remedies;  // Where it is no safe fit, each of these is, with the rest of the layout kept.
};

// Each open choice takes a plain default. Refuses a job that cannot run.
Estimate estimate(const Job& job);

}  // namespace meshplan
