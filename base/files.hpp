#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace meshplan {

// A text file as UTF-8, whether it was saved so, with a byte-order mark, or as UTF-16.
std::string read_text(const std::filesystem::path& path);

// Replaces the file whole or not at all. Throws Error.
void write_file(const std::filesystem::path& path, std::string_view contents);

// A data file compiled into the program by cmake/Embed.cmake. `folder` is its parent, `name` its stem.
struct EmbeddedFile {
  std::string_view folder;
  std::string_view name;
  std::string_view text;
};

using EmbeddedFiles = std::span<const EmbeddedFile>;

}  // namespace meshplan
