// What `explain` says of a log, a trace or a snapshot.
#pragma once

#include <QWidget>
#include <filesystem>

#include "hwprofiles/catalogue.hpp"

namespace meshplan::gui {

// It returns false, and shows nothing, where the file is no evidence. `job` is a job's file, or empty.
bool show_diagnosis(QWidget* parent, const std::filesystem::path& file, const std::filesystem::path& job,
                    const Catalogue& catalogue);

}  // namespace meshplan::gui
