#pragma once

#include "base/error.hpp"
#include "model/training/workload.hpp"

namespace meshplan {

// Why the task, its reference, its teacher or its rollout makes no sense.
std::optional<Problem> check_task(const Workload& workload);

}  // namespace meshplan
