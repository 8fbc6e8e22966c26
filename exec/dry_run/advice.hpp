// What `plan` would change in the job that a script runs.
#pragma once

#include "planner/search/dry_run.hpp"

namespace meshplan {

// `job` has the script's own layout pinned.
Advice advise(const Job& job, bool fits, const std::stop_token& stop);

}  // namespace meshplan
