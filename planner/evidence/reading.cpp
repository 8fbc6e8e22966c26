// Tells the kinds of evidence apart by what they hold.
#include <algorithm>

#include "base/inputs.hpp"
#include "base/messages/explain.hpp"
#include "planner/evidence/readers.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;

constexpr Count kMostFolderEntries = 10'000;

bool read_one(const fs::path& path, JobEvidence& evidence) {
  ByteSource source(path);
  const std::string_view head = source.ahead();
  const auto has = [&](std::string_view text) { return head.find(text) != std::string_view::npos; };
  const std::string_view text =
      head.substr(std::min(head.size(), head.find_first_not_of("\xEF\xBB\xBF \t\r\n")));
  const bool is_json = text.starts_with('{') || text.starts_with("[{") || text.starts_with("[\n");
  const bool is_trace = is_json && (has("\"traceEvents\"") || has("\"deviceProperties\"") || has("\"ph\""));
  const auto reader = head.starts_with('\x80') ? read_snapshot : is_trace ? read_trace : read_log;
  if (!reader(source, evidence)) return false;
  if (source.is_cut_short()) evidence.notes.push_back(msg::evidence_cut_short(source.name()));
  evidence.files.push_back(source.name());
  return true;
}

}  // namespace

bool read_evidence(const fs::path& path, JobEvidence& evidence) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return read_one(path, evidence);
  std::vector<fs::path> files;
  Count entries = 0;
  for (const auto& entry :
       fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied, error)) {
    if (++entries > kMostFolderEntries)
      throw InputError({path.string()}, {.reason = msg::evidence_many_files(kMostFolderEntries),
                                         .hint = msg::evidence_name_files});
    if (entry.is_regular_file(error)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  Count read = 0;
  for (const fs::path& file : files) {
    note_input(file);
    // A trainer's folder also holds checkpoints, some of which are pickles.
    try {
      read += read_one(file, evidence) ? 1 : 0;
    } catch (const InputError& refusal) {
      evidence.notes.push_back(refusal.message());
    }
  }
  if (read > 0 && read < std::ssize(files))
    evidence.notes.push_back(msg::evidence_skipped(std::ssize(files) - read, path.string()));
  return read > 0;
}

}  // namespace meshplan
