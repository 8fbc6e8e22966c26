// What the tool behind a framework cannot run, from the `cannot` rules of its usual target.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

// It takes about as long as a simulation, so the search asks only about layouts that may win.
std::optional<Message> tool_refusal(const Job& job, const Scenario& scenario);

}  // namespace meshplan
