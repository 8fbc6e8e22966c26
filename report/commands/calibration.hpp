// What `meshplan calibrate` and `meshplan validate` show.
#pragma once

#include "planner/calibration/calibration.hpp"
#include "planner/calibration/score.hpp"
#include "report/format/table.hpp"

namespace meshplan {

// Where the profile went, and where any that was there before it did.
struct SavedProfile {
  std::filesystem::path path;
  std::optional<std::filesystem::path> kept;
};

std::string to_json(const Calibration& calibration, const SavedProfile& saved);
std::string to_text(const Calibration& calibration, const SavedProfile& saved, Colour colour);

std::string to_json(const Score& score, const Messages& left_out);
std::string to_text(const Score& score, const Messages& left_out, Colour colour);

// Predicted against measured, for step time and for memory.
std::string to_svg(const Score& score);

}  // namespace meshplan
