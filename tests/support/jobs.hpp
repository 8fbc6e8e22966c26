// Tests state their input as a few lines of YAML.
#pragma once

#include <functional>
#include <string>

#include "planner/forecast/forecast.hpp"

namespace meshplan::test {

Job job(const std::string& yaml);
Scenario scenario(const std::string& yaml);
Prediction prediction(const std::string& yaml);

// The message of the InputError that a call throws, or "accepted".
std::string refusal(const std::function<void()>& call);

// A small scenario that passes check(), drawn from every mechanism that there is. For RapidCheck properties.
Scenario any_scenario();

}  // namespace meshplan::test
