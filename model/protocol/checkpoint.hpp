// The folders of a run's checkpoints, and the manifest that makes one count. docs/run.md has the format.
#pragma once

#include <filesystem>
#include <map>

#include "model/protocol/request.hpp"

namespace meshplan {

inline constexpr Count kCheckpointFormat = 1;

struct CheckpointFile {
  std::string name;
  Count bytes = 0;
  std::string header;  // This is the checksum of its header, which holds those of its tensors.
};

struct Manifest {
  Count step = 0;
  std::string model;
  std::map<std::string, std::string> parameters;  // Each has its whole shape, and whether it trains.
  std::uint64_t seed = 0;
  Count global_batch = 0;
  std::vector<CheckpointFile> files;
};

// The same under every layout, as in "3.q.matrix". Both copies of a tied table have the embedding's name.
std::string parameter_name(int block, const Parameter& parameter);

// All but the step and the files.
Manifest manifest_of(const Workload& workload, std::uint64_t seed);

std::filesystem::path checkpoint_folder(const std::filesystem::path& root, Count step);

// The steps of the whole checkpoints, in ascending order.
std::vector<Count> checkpoint_steps(const std::filesystem::path& root);

std::string to_json(const Manifest& manifest);

// Throws InputError if it is damaged or newer than this program, or if a file is missing or has another size.
Manifest read_manifest(const std::filesystem::path& folder);

// Throws InputError if the checkpoint is of another model or another seed.
void require_same_run(const Manifest& saved, const Manifest& wanted, const std::filesystem::path& folder);

}  // namespace meshplan
