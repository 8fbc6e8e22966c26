// The answer of `explain`.
#pragma once

#include "planner/diagnosis/diagnosis.hpp"
#include "report/format/table.hpp"

namespace meshplan {

std::string to_text(const Diagnosis& diagnosis, Colour colour);
std::string to_json(const Diagnosis& diagnosis);

// The page also has the measured timeline under the predicted one.
std::string to_html(const Diagnosis& diagnosis);

}  // namespace meshplan
