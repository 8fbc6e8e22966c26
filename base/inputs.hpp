// No output of a process may replace one of its inputs, under any spelling of the path. Whichever of the two
// is noted second throws InputError.
#pragma once

#include <filesystem>
#include <string>

namespace meshplan {

void note_input(const std::filesystem::path& path);
void note_output(const std::string& flag, const std::filesystem::path& path);

}  // namespace meshplan
