// The file of a traced model. docs/dry-run.md describes it.
#pragma once

#include "base/documents/document.hpp"
#include "model/arch/architecture.hpp"

namespace meshplan {

bool is_traced(const Value& document);
Architecture read_traced(const Value& document);
std::string to_json(const TracedModel& model);

}  // namespace meshplan
