// A plan as one page with no scripts and no links, to send to whoever pays.
#pragma once

#include "planner/capacity/capacity.hpp"

namespace meshplan {

// Also plans the sizes around the recommended one.
std::string to_html(const Capacity& capacity, const Progress& progress = {});

// The figures and charts alone, for a notebook's cell.
std::string to_html_fragment(const Capacity& capacity);
std::string to_html_fragment(const Job& job, const Forecast& forecast);

}  // namespace meshplan
