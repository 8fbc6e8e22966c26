// What the commands that use the virtual GPU share.
#pragma once

#include <functional>

#include "base/progress.hpp"

namespace meshplan::cli {

// Shows the steps as they pass, and a failing script's last lines. An interrupt unwinds, so that the script's
// processes and the scratch folder go with this one.
void watch_virtual_run(const std::function<void(const Progress&)>& run);

}  // namespace meshplan::cli
