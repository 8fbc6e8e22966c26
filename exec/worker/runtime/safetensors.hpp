// Files in the safetensors format: the length of a JSON header, that header, and the tensors' bytes. The
// header's metadata has a checksum for each tensor.
#pragma once

#include <filesystem>
#include <map>

#include "exec/worker/runtime/tensor.hpp"
#include "model/protocol/checkpoint.hpp"

namespace meshplan::worker {

using NamedTensors = std::vector<std::pair<std::string, Tensor>>;

// Takes the tensors to the host one at a time, and calls `tick` after each. The file is on the disk when it
// returns. Throws std::system_error.
CheckpointFile write_safetensors(const std::filesystem::path& path, const NamedTensors& tensors,
                                 const std::function<void()>& tick);

// Makes a file's or a folder's contents last through a loss of power.
void sync_to_disk(const std::filesystem::path& path);

// Each member throws std::runtime_error where a checksum differs.
class SafetensorsFile {
 public:
  struct Entry {
    at::ScalarType dtype = at::kFloat;
    std::vector<Count> shape;
    Count start = 0;
    std::string checksum;
  };

  SafetensorsFile(const std::filesystem::path& folder, const CheckpointFile& file);

  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
  [[nodiscard]] Tensor read(const std::string& name) const;

 private:
  std::filesystem::path path_;
  std::map<std::string, Entry> entries_;
};

}  // namespace meshplan::worker
