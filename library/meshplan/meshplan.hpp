// meshplan as a library. Jobs and results are the text that the command line reads and prints, so that this
// header can stay as it is while they grow.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace meshplan::api {

struct Answer {
  bool fits = false;  // For a plan, it says whether one was found.
  std::string json;
  std::string text;
};

// `job` is YAML or JSON, and paths in it start from `folder`. Bad input throws std::invalid_argument, with
// the command line's message.
Answer plan(std::string_view job, const std::filesystem::path& folder = {});
Answer estimate(std::string_view job, const std::filesystem::path& folder = {});

std::string version();

}  // namespace meshplan::api
