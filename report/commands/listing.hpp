// What is built in, for `meshplan list`.
#pragma once

#include "hwprofiles/catalogue.hpp"
#include "report/format/table.hpp"

namespace meshplan {

enum class Listed : std::uint8_t { models, gpus, nodes, frameworks, targets, keys };
constexpr auto enum_names(Listed /*tag*/) {
  return names("models", "gpus", "nodes", "frameworks", "targets", "keys");
}

std::string list_as_json(Listed what, const Catalogue& catalogue);
std::string list_as_text(Listed what, const Catalogue& catalogue, Colour colour);

// One line of `meshplan doctor`.
struct Finding {
  std::string name;
  bool present = false;
  Message detail;
  Message advice;
};

std::string to_json(const std::vector<Finding>& findings);
std::string to_text(const std::vector<Finding>& findings, Colour colour);

}  // namespace meshplan
