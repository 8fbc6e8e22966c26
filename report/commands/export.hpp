// What `meshplan export` wrote, and what `meshplan import` read.
#pragma once

#include "planner/export/conformance.hpp"
#include "planner/import/import.hpp"
#include "report/format/table.hpp"

namespace meshplan {

std::string to_json(const Export& result);
std::string to_text(const Export& result, Colour colour);

std::string to_json(const Export& result, const Conformance& check);
std::string to_text(const Conformance& check, Colour colour);

std::string to_json(const Imported& imported);

// A job file, with what was assumed, ignored and missing as comments.
std::string to_text(const Imported& imported);

// "FSDP with micro-batch 1, 8 accumulation steps and no recomputation: 3.10 s a step, 61.2 GiB a GPU"
std::string describe_export(const Export& result);

}  // namespace meshplan
