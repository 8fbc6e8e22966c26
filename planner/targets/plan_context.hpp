// What a target may ask about a plan. Whatever follows from these values is worked out in its own file.
#pragma once

#include "planner/job/job.hpp"
#include "planner/targets/template_context.hpp"

namespace meshplan {

// The layout, recipe, model and cluster. The scenario need not have passed check().
TemplateContext plan_context(const Job& job, const Scenario& scenario);

// The same with the model's names left empty, which take long to look up.
TemplateContext layout_context(const Job& job, const Scenario& scenario);

// The preset that a hub id names, or else nothing.
std::string preset_of_hub_id(std::string_view id);

}  // namespace meshplan
