// What files that are opened, or dropped on the window, turn out to be.
#pragma once

#include <filesystem>
#include <variant>

#include "planner/diagnosis/diagnosis.hpp"
#include "planner/import/import.hpp"

namespace meshplan::gui {

using Paths = std::vector<std::filesystem::path>;

enum class QuickKind : std::uint8_t { job, model, other };

// It reads no more than a job's size, so the UI thread may ask.
QuickKind quick_kind(const std::filesystem::path& path);

struct TrainingData {};
struct Unrecognised {
  InputError reason;
};
using Dropped = std::variant<TrainingData, Diagnosis, Imported, Unrecognised>;

// `job` is the file of the open job, or empty. Logs are explained with it, unless other files come with them.
Dropped read_dropped(const Paths& paths, const std::filesystem::path& job, const Catalogue& catalogue);

}  // namespace meshplan::gui
