// Results for a terminal.
#pragma once

#include "planner/search/estimate.hpp"
#include "planner/search/plan.hpp"
#include "report/format/table.hpp"

namespace meshplan {

std::string to_text(const Job& job, const Estimate& estimate, Colour colour);

// Without a headline. `arguments` name the job to a shell, for the commands that it suggests.
std::string to_text(const Job& job, const Plan& plan, const std::string& arguments, Colour colour);

// The best of each family, and why the others lost.
std::vector<Row> family_rows(const Plan& plan);

}  // namespace meshplan
