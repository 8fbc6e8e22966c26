// The keys of a job as data, for the JSON Schema and the desktop app's form.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hwprofiles/catalogue.hpp"

namespace meshplan {

struct JobKey {
  enum class Type : std::uint8_t {
    number,
    flag,
    choice,
    text,  // any choices are suggestions
    list,  // or a lone value
    any,
  };

  std::string path;
  Type type = Type::number;
  std::string help;
  std::vector<std::string> choices;
};

std::vector<JobKey> job_keys(const Catalogue& catalogue);

}  // namespace meshplan
