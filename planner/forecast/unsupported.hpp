// What a job asks for that an export target or the worker would leave out.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

// The first such key that is not `honoured`, and that changes what is trained or what the layout takes. A key
// that only spells out what the framework does anyway is not one.
std::optional<std::string> unsupported_key(const Job& job, const Layout& layout,
                                           const std::vector<std::string>& honoured);

}  // namespace meshplan
