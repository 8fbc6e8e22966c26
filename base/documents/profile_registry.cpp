#include "base/documents/profile_registry.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "base/documents/fields.hpp"
#include "base/messages/documents.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;

// Every node names a GPU, a generation and fabrics, so each is parsed once.
const Value& parsed(const EmbeddedFile& file, const std::string& origin) {
  static std::mutex mutex;
  static std::map<const EmbeddedFile*, Value> documents;
  const std::scoped_lock lock(mutex);
  const auto found = documents.find(&file);
  return found != documents.end() ? found->second : documents[&file] = parse_yaml(file.text, origin);
}

Profile load(const fs::path& path) {
  return {path.stem().string(), read_document(path), fs::absolute(path).lexically_normal()};
}

}  // namespace

ProfileRegistry::ProfileRegistry(EmbeddedFiles built_in, std::string_view kind, ProfileFolders folders)
    : built_in_(built_in), kind_(kind), folders_(std::move(folders)) {}

std::vector<fs::path> ProfileRegistry::user_files() const {
  std::vector<fs::path> files;
  for (const fs::path& folder : folders_) {
    std::error_code absent;
    std::set<fs::path> sorted;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / kind_, absent)) {
      if (is_path(entry.path())) sorted.insert(entry.path());
    }
    files.insert(files.end(), sorted.begin(), sorted.end());
  }
  return files;
}

std::vector<std::string> ProfileRegistry::names() const {
  std::set<std::string> sorted;
  for (const fs::path& path : user_files()) sorted.insert(path.stem().string());
  for (const EmbeddedFile& file : built_in_) {
    if (file.folder == kind_) sorted.emplace(file.name);
  }
  return {sorted.begin(), sorted.end()};
}

std::optional<Profile> ProfileRegistry::find(std::string_view name) const {
  const std::string wanted = fold(name);
  for (const fs::path& path : user_files()) {
    if (fold(path.stem().string()) == wanted) return load(path);
  }
  for (const EmbeddedFile& file : built_in_) {
    if (file.folder != kind_ || fold(file.name) != wanted) continue;
    const std::string origin = fmt::format("(built in) {}/{}.yaml", kind_, file.name);
    return Profile{std::string(file.name), parsed(file, origin), {}};
  }
  return std::nullopt;
}

bool ProfileRegistry::is_path(const std::string& reference) {
  const std::string extension = fold(fs::path(reference).extension().string());
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

Profile ProfileRegistry::get(const Value& reference) const {
  const std::string name = read_string(reference);
  if (is_path(name)) {
    const fs::path path = read_path(reference);
    std::error_code absent;
    if (!fs::exists(path, absent))
      reference.refuse(msg::registry_no_such_file, msg::registry_check_path(path.string()));
    return load(path);
  }
  if (std::optional<Profile> profile = find(name)) return std::move(*profile);
  reference.refuse(msg::registry_unknown_name(kind_), suggest(name, names()));
}

fs::path read_path(const Value& value) {
  const fs::path folder = value.origin.line > 0 ? fs::path(value.origin.file).parent_path() : fs::path();
  return folder / read_string(value);
}

}  // namespace meshplan
