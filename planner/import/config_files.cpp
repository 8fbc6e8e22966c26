#include "planner/import/config_files.hpp"

#include <algorithm>

#include "base/documents/fields.hpp"
#include "base/documents/profile_registry.hpp"
#include "base/documents/toml.hpp"
#include "base/text.hpp"
#include "planner/import/shell_words.hpp"

namespace meshplan {

EmbeddedFiles import_tables();

namespace configs {
namespace {

namespace fs = std::filesystem;

// Tools are started from the top of a project, so a name may be relative to any folder above its file.
std::optional<fs::path> find_on_disk(const Value& name) {
  std::error_code absent;
  const fs::path own = fs::absolute(name.origin.file, absent).parent_path();
  std::vector<fs::path> places{own / name.text, name.text};
  for (fs::path folder = own; folder.has_relative_path(); folder = folder.parent_path())
    places.push_back(folder / name.text);
  places.push_back(own / fs::path(name.text).filename());
  const auto found =
      std::ranges::find_if(places, [&](const fs::path& path) { return fs::is_regular_file(path, absent); });
  return found != places.end() ? std::optional(*found) : std::nullopt;
}

void set_origin(Value& value, const Origin& origin) {
  value.origin = origin;
  for (Value& item : value.items) set_origin(item, origin);
}

std::optional<Value> shipped_config(const Value& name, std::string_view tool) {
  const Value table = import_table("shipped");
  const Value* own = table.find(tool);
  const Value* found = own != nullptr ? own->find(fs::path(name.text).filename().string()) : nullptr;
  if (found == nullptr) return std::nullopt;
  Value config = *found;
  set_origin(config, name.origin);
  return config;
}

}  // namespace

Value import_table(std::string_view name) {
  return ProfileRegistry(import_tables(), "tables").get(scalar(std::string(name), {})).document;
}

Value read_config_file(const fs::path& path) {
  const std::string extension = fold(path.extension().string());
  if (extension == ".py") return {.origin = {path.string()}};
  const std::string text = read_text(path);
  if (extension == ".toml") return parse_toml(text, path.string());
  if (extension == ".json" || trim(text).starts_with('{')) return parse_json(text, path.string());
  if (extension == ".yaml" || extension == ".yml") return parse_yaml(text, path.string());
  return scalar(text, {path.string()});
}

void ConfigFiles::add(const fs::path& path) {
  std::error_code absent;
  const fs::path whole = fs::weakly_canonical(path, absent);
  if (std::ranges::count(files_, whole, &File::path) > 0) return;
  files_.push_back({whole, read_config_file(path)});
  files_.back().document.origin.file = path.string();
}

void ConfigFiles::add_written(const std::string& name, const std::string& text, const Origin& origin) {
  if (!unknown_in(text)) written_[name] = scalar(text, origin);
}

std::optional<Value> ConfigFiles::claim(const Value& name, std::string_view shipped_by) {
  if (name.is_map()) return name;
  const std::string text = read_string(name);
  if (text.starts_with('{')) return parse_yaml(text, name.origin.file);
  if (const auto found = written_.find(text); found != written_.end())
    return parse_yaml(found->second.text, found->second.origin.file);
  const auto has_name = [&](const File& file) { return file.path.filename() == fs::path(text).filename(); };
  if (std::ranges::none_of(files_, has_name)) {
    const std::optional<fs::path> path = find_on_disk(name);
    if (!path) return shipped_config(name, shipped_by);
    add(*path);
    files_.back().is_claimed = true;
    return read_config_file(*path);
  }
  File& file = *std::ranges::find_if(files_, has_name);
  file.is_claimed = true;
  return file.document;
}

std::optional<Value> ConfigFiles::claim_first(const std::function<bool(const Value&)>& is_wanted) {
  const auto found = std::ranges::find_if(
      files_, [&](const File& file) { return !file.is_claimed && is_wanted(file.document); });
  if (found == files_.end()) return std::nullopt;
  found->is_claimed = true;
  return found->document;
}

}  // namespace configs
}  // namespace meshplan
