#include "base/inputs.hpp"

#include <map>
#include <mutex>
#include <set>

#include "base/error.hpp"
#include "base/messages/common.hpp"
#include "base/messages/documents.hpp"

namespace meshplan {
namespace {

struct NotedFiles {
  std::mutex mutex;
  std::set<std::filesystem::path> inputs;
  std::map<std::string, std::filesystem::path> outputs;  // Their keys are their flags.
};

NotedFiles& noted_files() {
  static NotedFiles files;
  return files;
}

void refuse_same_file(const std::filesystem::path& input, const std::string& flag,
                      const std::filesystem::path& output) {
  std::error_code absent;
  if (std::filesystem::equivalent(input, output, absent))
    throw InputError({flag},
                     {"", msg::quoted(output.string()), msg::output_is_input, msg::output_name_another});
}

}  // namespace

void note_input(const std::filesystem::path& path) {
  NotedFiles& files = noted_files();
  const std::scoped_lock lock(files.mutex);
  files.inputs.insert(path);
  for (const auto& [flag, output] : files.outputs) refuse_same_file(path, flag, output);
}

void note_output(const std::string& flag, const std::filesystem::path& path) {
  NotedFiles& files = noted_files();
  const std::scoped_lock lock(files.mutex);
  files.outputs[flag] = path;
  for (const std::filesystem::path& input : files.inputs) refuse_same_file(input, flag, path);
}

}  // namespace meshplan
