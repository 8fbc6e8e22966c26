#pragma once

#include <cstdlib>
#include <string>

namespace meshplan {

// A variable that is not set reads as empty.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace meshplan
