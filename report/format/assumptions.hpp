// A job in words, for a reader who has never seen a job file.
#pragma once

#include "planner/forecast/forecast.hpp"
#include "report/format/table.hpp"

namespace meshplan {

// A row for each setting of the training and the run: its name, its value and what it means.
std::vector<Row> assumption_rows(const Job& job, const Workload& workload);

// The sentence in English, with each key that it names, such as `cluster.spot`, put in words.
std::string without_keys(const Message& sentence);

}  // namespace meshplan
