// From files to a diagnosis.
#pragma once

#include "planner/diagnosis/diagnosis.hpp"

namespace meshplan {

// Each path is evidence, a job file, or a config that `import` reads. `adjust` adds what else is known of the
// job.
Diagnosis diagnose(const std::vector<std::string>& paths, const Catalogue& catalogue,
                   const std::function<Value(Value)>& adjust = std::identity());

}  // namespace meshplan
