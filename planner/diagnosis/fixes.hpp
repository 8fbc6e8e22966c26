// A change to a job, forecast and put in the words of the user's own tool.
#pragma once

#include "planner/diagnosis/diagnosis.hpp"

namespace meshplan {

// The job's own layout, with the edits. It is none where that cannot run.
std::optional<Forecast> forecast_with(const Job& job, const JobEdits& edits);

Message describe_fix(const ForecastJob& expected, const Remedy& remedy);

// "train.log:12"
Message describe_origin(const Origin& origin);

}  // namespace meshplan
