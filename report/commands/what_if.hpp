// What `meshplan compare` and `meshplan sweep` show.
#pragma once

#include "planner/capacity/what_if.hpp"
#include "report/format/table.hpp"

namespace meshplan {

// A column for each case: its figures, the parts of its step and memory, and the settings that differ.
std::vector<Row> comparison_rows(const std::vector<Case>& cases);

// For each case after the first, how it differs from the first and which parts make that up.
Messages explain_differences(const std::vector<Case>& cases);

std::string to_json(const std::vector<Case>& cases);
std::string to_text(const std::vector<Case>& cases, Colour colour);

std::string to_json(const Sweep& sweep);
std::string to_text(const Sweep& sweep, Colour colour);
std::string to_csv(const Sweep& sweep);

}  // namespace meshplan
