#pragma once

#include "gui/models/outcome.hpp"
#include "planner/job/job_keys.hpp"

namespace meshplan::gui {

// A few values of a key around the one that it has, each as `--vary` takes it. There may be none.
std::vector<std::string> suggested_values(const JobKey& key, const Outcome& outcome);

}  // namespace meshplan::gui
