// What a target's templates and rules may ask about a plan.
#pragma once

#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "planner/forecast/forecast.hpp"

namespace meshplan {

// A word of ours, which is safe in any file as it is.
struct Word {
  std::string text;
  std::span<const std::string_view> choices;  // where they are known, so that a misspelt one is caught
};

// The user's, which is quoted for each kind of file.
struct Text {
  std::string text;
};

// A variable of the environment, or one line of a command.
struct Entry {
  std::string name;
  std::vector<std::string> words;
};

using Fact = std::variant<bool, Count, Word, Text, std::vector<Entry>>;
using TemplateContext = std::map<std::string, Fact, std::less<>>;

// The layout, recipe, model and cluster. The scenario need not have passed check().
TemplateContext facts_of(const Job& job, const Scenario& scenario);

// Those that need the forecast: the length of the run and the host's memory.
void add_totals(TemplateContext& facts, const Forecast& forecast);

// Terms apart by spaces, all of which must be true: `name`, `name=this,that` or `name>1`, each negated by a
// leading `!`. An unknown name or word is a mistake in a table, and throws std::logic_error.
bool holds(const TemplateContext& facts, std::string_view condition);

// A fact that is a single value, unquoted.
std::string spelling(const TemplateContext& facts, std::string_view name);

// The preset that a hub id is, or else nothing.
std::string preset_of_hub_id(std::string_view id);

}  // namespace meshplan
