#pragma once

#include <string>

#include "hwprofiles/catalogue.hpp"

namespace meshplan {

// A JSON Schema for jobs, with which editors complete them. It knows the plain spelling of each name.
std::string job_schema(const Catalogue& catalogue);

}  // namespace meshplan
