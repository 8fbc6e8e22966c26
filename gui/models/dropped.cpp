#include "gui/models/dropped.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "model/data/row_sample.hpp"
#include "planner/diagnosis/diagnose.hpp"
#include "planner/job/job_keys.hpp"

namespace meshplan::gui {
namespace {

bool is_data(const std::filesystem::path& path) {
  // Reading Parquet takes pyarrow, and planning will say so if that is missing.
  if (path.extension() == ".parquet") return true;
  return is_regular_file(path) &&
         std::ranges::any_of(std::array{RowUse::sample, RowUse::pair, RowUse::prompt}, [&](RowUse use) {
           try {
             static_cast<void>(sample_rows(path, use));
             return true;
           } catch (const InputError&) {
             return false;
           }
         });
}

}  // namespace

QuickKind quick_kind(const std::filesystem::path& path) {
  if (is_directory(path)) return exists(path / "config.json") ? QuickKind::model : QuickKind::other;
  try {
    const Value value = read_document(path);
    if (value.find("model_type") != nullptr && value.find("model") == nullptr) return QuickKind::model;
    const std::vector<std::string_view> sections = keys_under("");
    const auto is_section = [&](const Value& item) { return std::ranges::count(sections, item.key) > 0; };
    return value.is_map() && std::ranges::all_of(value.items, is_section) ? QuickKind::job : QuickKind::other;
  } catch (const InputError&) {
    // A missing file is best reported by opening it.
    return exists(path) ? QuickKind::other : QuickKind::job;
  }
}

Dropped read_dropped(const Paths& paths, const std::filesystem::path& job, const Catalogue& catalogue) {
  if (paths.size() == 1 && is_data(paths.front())) return TrainingData();
  std::vector<std::string> files(paths.begin(), paths.end());
  const auto is_evidence = [](const std::filesystem::path& path) {
    JobEvidence evidence;
    return read_evidence(path, evidence);
  };
  if (std::ranges::any_of(paths, is_evidence)) {
    if (paths.size() == 1 && !job.empty()) files.push_back(job.string());
    return diagnose(files, catalogue);
  }
  try {
    return import_configs(files, Value(), catalogue);
  } catch (const InputError& error) {
    return Unrecognised{error};
  }
}

}  // namespace meshplan::gui
