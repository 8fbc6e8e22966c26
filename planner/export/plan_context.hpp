// What a target may ask about a plan. Whatever follows from these values is worked out in its own file.
#pragma once

#include "planner/export/template_context.hpp"
#include "planner/forecast/forecast.hpp"

namespace meshplan {

// The layout, recipe, model and cluster. The scenario need not have passed check().
TemplateContext plan_context(const Job& job, const Scenario& scenario);

// Adds the values that need the forecast: the length of the run and the host's memory.
void add_totals(TemplateContext& context, const Forecast& forecast);

// The preset that a hub id names, or else nothing.
std::string preset_of_hub_id(std::string_view id);

}  // namespace meshplan
