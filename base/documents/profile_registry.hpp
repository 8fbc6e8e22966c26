// Named profiles of one kind: those compiled in, and the user's own in the folders of MESHPLAN_PROFILES.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/documents/document.hpp"
#include "base/files.hpp"

namespace meshplan {

using ProfileFolders = std::vector<std::filesystem::path>;

struct Profile {
  std::string name;
  Value document;
  std::filesystem::path file;  // It is absolute, or empty for a built-in profile.
};

class ProfileRegistry {
 public:
  // `kind` is the subfolder, such as "gpus". A user's file hides a built-in one of the same name.
  ProfileRegistry(EmbeddedFiles built_in, std::string_view kind, ProfileFolders folders = {});

  [[nodiscard]] std::vector<std::string> names() const;

  // Parses only the profile that is named. Letter case and hyphens do not matter.
  [[nodiscard]] std::optional<Profile> find(std::string_view name) const;

  // The profile that a value names, by name or by path. Refuses an unknown one with the nearest names.
  [[nodiscard]] Profile get(const Value& reference) const;

  static bool is_path(const std::string& reference);

 private:
  [[nodiscard]] std::vector<std::filesystem::path> user_files() const;

  EmbeddedFiles built_in_;
  std::string_view kind_;
  ProfileFolders folders_;
};

// A path in a file is relative to that file, and one in a flag is relative to the working folder.
std::filesystem::path read_path(const Value& value);

}  // namespace meshplan
