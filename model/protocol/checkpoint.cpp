#include "model/protocol/checkpoint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/messages/run.hpp"
#include "base/text.hpp"
#include "model/ops/block_work.hpp"

namespace meshplan {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckpointFile, name, bytes, header)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, step, model, parameters, seed, global_batch, files)

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFolderPrefix = "step-";

[[noreturn]] void refuse_damaged(const fs::path& file, const Message& reason) {
  throw InputError({file.string()},
                   {.reason = msg::checkpoint_damaged(reason), .hint = msg::checkpoint_move_it});
}

}  // namespace

std::string parameter_name(int block, const Parameter& parameter) {
  const bool is_tied = parameter.tie != Tie::none;
  return fmt::format("{}.{}.{}{}", is_tied ? 0 : block, is_tied ? "embedding" : parameter.module,
                     name_of(parameter.role), parameter.group == ParameterGroup::expert ? ".experts" : "");
}

Manifest manifest_of(const Workload& workload, std::uint64_t seed) {
  Workload alone = workload;
  alone.gpus = 1;
  alone.layout = {};
  alone.stage_layers.clear();
  const ModelWork work = work_of(alone);
  Manifest manifest{
      .model = workload.model().name, .seed = seed, .global_batch = workload.recipe.global_batch};
  for (int block = 0; block < std::ssize(work.blocks); ++block) {
    for (const Parameter& parameter : work.block(block).parameters) {
      manifest.parameters.try_emplace(parameter_name(block, parameter),
                                      fmt::format("{} x {} x {}{}", parameter.stack, parameter.rows,
                                                  parameter.columns, parameter.trainable ? "" : ", frozen"));
    }
  }
  return manifest;
}

fs::path checkpoint_folder(const fs::path& root, Count step) {
  return root / fmt::format("{}{:08}", kFolderPrefix, step);
}

std::vector<Count> checkpoint_steps(const fs::path& root) {
  std::vector<Count> steps;
  std::error_code absent;
  for (const fs::path& path : fs::directory_iterator(root, absent)) {
    const std::string name = path.filename().string();
    if (!name.starts_with(kFolderPrefix)) continue;
    const Count step =
        std::atoll(name.c_str() + kFolderPrefix.size());  // NOLINT(cert-err34-c): it is compared next.
    if (checkpoint_folder(root, step).filename() == name) steps.push_back(step);
  }
  std::ranges::sort(steps);
  return steps;
}

std::string to_json(const Manifest& manifest) {
  nlohmann::json json = manifest;
  json["format"] = kCheckpointFormat;
  return json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

Manifest read_manifest(const fs::path& folder) {
  const fs::path path = folder / "manifest.json";
  Manifest manifest;
  try {
    const nlohmann::json json = nlohmann::json::parse(std::ifstream(path));
    if (const Count format = json.at("format"); format != kCheckpointFormat)
      throw InputError({path.string()}, {"format", format, msg::checkpoint_newer, msg::checkpoint_upgrade});
    manifest = json;
  } catch (const nlohmann::json::exception&) {
    refuse_damaged(path, msg::checkpoint_no_manifest);
  }
  if (checkpoint_folder("", manifest.step) != folder.filename() || manifest.global_batch < 1)
    refuse_damaged(path, msg::checkpoint_no_manifest);
  for (const CheckpointFile& file : manifest.files) {
    std::error_code absent;
    const bool is_there =
        fs::path(file.name).filename() == file.name &&
        fs::file_size(folder / file.name, absent) == static_cast<std::uintmax_t>(file.bytes);
    if (!is_there) refuse_damaged(folder / file.name, msg::checkpoint_wrong_size(file.bytes));
  }
  return manifest;
}

void require_same_run(const Manifest& saved, const Manifest& wanted, const fs::path& folder) {
  const auto shape = [](const Manifest& manifest, const std::string& name) {
    return manifest.parameters.contains(name) ? manifest.parameters.at(name) : "absent";
  };
  for (const Manifest* either : {&wanted, &saved}) {
    for (const auto& [name, own] : either->parameters) {
      if (shape(saved, name) == shape(wanted, name)) continue;
      throw InputError({folder.string()}, {.reason = msg::checkpoint_other_model(
                                               saved.model, name, shape(saved, name), shape(wanted, name)),
                                           .hint = msg::checkpoint_use_other_folder});
    }
  }
  // The seed decides the batches and any frozen weights.
  if (saved.seed != wanted.seed)
    throw InputError({folder.string()}, {.reason = msg::checkpoint_other_seed(saved.seed),
                                         .hint = msg::checkpoint_use_other_folder});
}

}  // namespace meshplan
