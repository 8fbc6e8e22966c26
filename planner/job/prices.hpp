// The user's own prices, which replace those of the profiles.
#pragma once

#include <map>

#include "hwprofiles/catalogue.hpp"

namespace meshplan {

struct OwnPrice {
  std::optional<UsdRate> on_demand;
  std::optional<UsdRate> spot;
};

// A node's name without its folder and extension, or its GPU's if it has none.
std::string short_name(const Node& node);

// Reads `cluster.prices`: the path of a CSV file, a map from node to dollars an hour, or "a=1.5,b=2". The
// keys are folded names, each among `known`.
std::map<std::string, OwnPrice> read_prices(const Value& prices, std::span<const std::string> known);

}  // namespace meshplan
