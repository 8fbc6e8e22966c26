// Every reader of users' files, for libFuzzer and for the tests that replay what it found.
#pragma once

#include <cstdint>
#include <string>

#include "base/enums.hpp"

namespace meshplan {

enum class Reader : std::uint8_t { job, config, profile, table, runs, import, data, evidence };
constexpr auto enum_names(Reader /*tag*/) {
  return names("job", "config", "profile", "table", "runs", "import", "data", "evidence");
}

// Returns whether the bytes were taken. A refusal is InputError; anything else that happens is a bug.
bool feed(Reader reader, const std::string& bytes);

}  // namespace meshplan
