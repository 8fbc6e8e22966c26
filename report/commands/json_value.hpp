// For the writers of JSON in this folder; other code sees only their text.
#pragma once

#include <nlohmann/json.hpp>

#include "base/wording.hpp"
#include "planner/forecast/forecast.hpp"
#include "planner/search/plan.hpp"

namespace meshplan {

using Json = nlohmann::ordered_json;

inline constexpr int kSchema = 1;

// The library finds this by itself, so that a message is written as its English words.
inline void to_json(Json& json, const Message& message) { json = wording(message); }

// An absent figure is null.
template <class Q>
Json optional_json(const std::optional<Q>& figure, Q unit) {
  return figure ? Json(*figure / unit) : Json();
}

// The job with every choice made as in the scenario. Read back, it gives that scenario again.
Json job_json(const Job& job, const Scenario& scenario);

// Dotted keys, nested.
Json keys_json(const JobEdits& keys);

Json memory_json(const MemoryUse& memory, const Node& node);
Json forecast_json(const Job& job, const Forecast& forecast);
Json effort_json(const SearchEffort& effort);
Json plan_json(const Job& job, const Plan& plan);

template <class E, class Q>
Json parts_json(const EnumMap<E, Q>& parts, Q unit) {
  Json json;
  for (const E part : all_of<E>()) {
    if (parts[part] != Q() || !is_of_some_tasks(part)) json[std::string(name_of(part))] = parts[part] / unit;
  }
  return json;
}

// Text that is not UTF-8, such as a file name, is written with replacement characters.
inline std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace meshplan
