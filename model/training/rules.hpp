// The validity rules of a workload.
#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"
#include "model/training/workload.hpp"

namespace meshplan {

// Why no framework could run it. Everything downstream assumes that this passed.
std::optional<Problem> check(const Workload& workload);

// Why its own framework would not, as a clause: "transformers has no pipeline parallelism with ddp".
std::optional<Message> framework_refusal(const Workload& workload);

}  // namespace meshplan
