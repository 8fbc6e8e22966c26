#include "exec/dry_run/environment.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <map>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/messages/common.hpp"
#include "base/messages/dry_run.hpp"
#include "base/text.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;

// Trackers and usage reports are off. So are NCCL's monitors, which would look for the other ranks.
const std::map<std::string, std::string> kFixedVariables{{"WANDB_MODE", "disabled"},
                                                         {"COMET_START_ONLINE", "0"},
                                                         {"COMET_MODE", "DISABLED"},
                                                         {"NEPTUNE_MODE", "debug"},
                                                         {"CLEARML_OFFLINE_MODE", "1"},
                                                         {"SWANLAB_MODE", "disabled"},
                                                         {"HF_HUB_DISABLE_TELEMETRY", "1"},
                                                         {"DO_NOT_TRACK", "1"},
                                                         {"TORCH_NCCL_ENABLE_MONITORING", "0"},
                                                         {"TORCH_NCCL_DUMP_ON_TIMEOUT", "0"},
                                                         {"TORCH_NCCL_PROPAGATE_ERROR", "0"},
                                                         {"GLOO_SOCKET_IFNAME", "lo"},
                                                         {"USE_PYTORCH_KERNEL_CACHE", "0"},
                                                         {"TORCHINDUCTOR_COMPILE_THREADS", "1"},
                                                         {"PYTHONUNBUFFERED", "1"}};

// What these would hold comes from a GPU that is not real, so it must not outlast the run.
constexpr std::array kScratchFolders{"TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "TORCH_EXTENSIONS_DIR",
                                     "TRACKIO_DIR", "COMET_OFFLINE_DIRECTORY"};

// The launchers, as modules, so that they are those of the chosen Python.
const std::map<std::string, std::string> kLaunchers{{"torchrun", "torch.distributed.run"},
                                                    {"accelerate", "accelerate.commands.accelerate_cli"},
                                                    {"deepspeed", "deepspeed.launcher.runner"}};

fs::path installed_folder() {
  const fs::path folder =
      fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/meshplan/virtual";
  if (!fs::exists(folder / "libcuda.so.1")) throw Error(msg::dry_library_missing(folder.string()));
  return folder;
}

// Unlike find_program, it does not look beside meshplan first: the user's active environment decides.
std::optional<fs::path> on_path(const std::string& name) {
  if (name.find('/') != std::string::npos)
    return ::access(name.c_str(), X_OK) == 0 && !fs::is_directory(name) ? std::optional(fs::absolute(name))
                                                                        : std::nullopt;
  for (const std::string& folder : split(environment("PATH"), ':')) {
    if (const auto found = folder.empty() ? std::nullopt : on_path(fs::path(folder) / name)) return found;
  }
  return std::nullopt;
}

fs::path interpreter(const DryRunOptions& options) {
  const std::string given = options.python.empty() ? environment("MESHPLAN_PYTHON") : options.python;
  if (const auto found = on_path(given.empty() ? "python3" : given)) return *found;
  throw InputError({"--python"}, {"", msg::quoted(given.empty() ? "python3" : given), msg::dry_not_a_program,
                                  msg::dry_name_python});
}

std::vector<std::string> command_of(const DryRunOptions& options, const fs::path& python) {
  std::vector<std::string> command = options.command;
  const std::string first = command.front();
  const auto instead = [&](const std::vector<std::string>& words) {
    command.erase(command.begin());
    command.insert(command.begin(), words.begin(), words.end());
    return command;
  };
  if (first == "python" || first == "python3") return instead({python});
  if (const auto launcher = kLaunchers.find(first); launcher != kLaunchers.end())
    return instead({python, "-m", launcher->second});
  const bool is_file = fs::is_regular_file(first);
  if (first == "-m" ||
      (is_file && !first.ends_with(".sh") && (first.ends_with(".py") || !on_path("./" + first))))
    return instead({python, first});
  if (is_file && first.ends_with(".sh")) return instead({"bash", first});
  if (const auto beside = on_path((python.parent_path() / first).string())) return instead({*beside});
  if (const auto program = on_path(first)) return instead({*program});
  throw InputError({}, {"", msg::quoted(first), msg::dry_no_such_script, msg::dry_give_script});
}

// Python ignores PYTHONPATH or sitecustomize under these, and the script would run unguarded.
void refuse_isolation(const std::vector<std::string>& command) {
  if (!fs::path(command.front()).filename().string().starts_with("python")) return;
  for (const std::string& word : std::span(command).subspan(1)) {
    if (!word.starts_with('-') || word == "-m" || word == "-c") return;
    if (word.find_first_not_of("-BbdEiIOPqsSuvx") == std::string::npos &&
        word.find_first_of("EIS") != std::string::npos)
      throw InputError({}, {"", msg::quoted(word), msg::dry_isolates, msg::remove_it});
  }
}

// A shell script finds the launchers here.
fs::path launcher_folder(const Scratch& scratch) {
  const fs::path folder = scratch.path() / "bin";
  fs::create_directory(folder);
  for (const auto& [name, module] : kLaunchers) {
    write_file(folder / name, "#!/bin/sh\nexec \"$MESHPLAN_VIRTUAL_PYTHON\" -m " + module + " \"$@\"\n");
    fs::permissions(folder / name, fs::perms::owner_exec, fs::perm_options::add);
  }
  return folder;
}

std::string in_front(const fs::path& entry, const char* variable) {
  const std::string rest = environment(variable);
  return entry.string() + (rest.empty() ? "" : ":") + rest;
}

}  // namespace

VirtualLaunch virtual_launch(const DryRunOptions& options, const VirtualCluster& target,
                             const Scratch& scratch) {
  const fs::path python = interpreter(options);
  VirtualLaunch launch{command_of(options, python)};
  refuse_isolation(launch.command);
  const auto set = [&](std::string_view name, const auto& value) {
    launch.variables.push_back(fmt::format("{}={}", name, value));
  };
  const auto tell = [&](std::string_view name, const auto& value) {
    set(fmt::format("MESHPLAN_VIRTUAL_{}", name), value);
  };

  // PyTorch opens the driver and NVML by name, and so finds no real GPU.
  const fs::path installed = installed_folder();
  const fs::path libraries = scratch.path() / "lib";
  fs::create_directory(libraries);
  for (const char* name : {"libcuda.so.1", "libcuda.so", "libnvidia-ml.so.1"})
    fs::create_symlink(installed / "libcuda.so.1", libraries / name);
  set("LD_PRELOAD", in_front(libraries / "libcuda.so.1", "LD_PRELOAD"));
  set("LD_LIBRARY_PATH", in_front(libraries, "LD_LIBRARY_PATH"));
  set("PYTHONPATH", in_front(installed / "python", "PYTHONPATH"));
  set("PATH", launcher_folder(scratch).string() + ":" + in_front(python.parent_path(), "PATH"));
  tell("PYTHON", python.string());
  for (const auto& [name, value] : kFixedVariables) set(name, value);
  for (const char* name : kScratchFolders) set(name, scratch.file(name));
  set("MLFLOW_TRACKING_URI", "sqlite:///" + scratch.file("mlflow.db"));

  const Cluster& cluster = target.cluster;
  const Gpu& gpu = cluster.node.gpu;
  const Count per_node = cluster.gpus_in_use_per_node();
  const auto whole = [](Bytes bytes) { return static_cast<Count>(bytes.value()); };
  tell("FOLDER", scratch.path().string());
  launch.marker = launch.variables.back();
  tell("DRIVER", ::getpid());
  tell("STEPS", options.steps);
  tell("RANK", options.rank);
  tell("GPUS", cluster.gpus);
  tell("IS_SIZED", target.is_sized ? 1 : 0);
  tell("DEVICES", per_node);
  tell("NAME", gpu.device_names.empty() ? "NVIDIA " + gpu.title : gpu.device_names.front());
  tell("MAJOR", gpu.generation.compute_capability / 10);
  tell("MINOR", gpu.generation.compute_capability % 10);
  tell("SMS", gpu.sm_count);
  tell("MEMORY", whole(gpu.memory));
  tell("CONTEXT", whole(gpu.generation.context));
  tell("COMMUNICATOR", whole(gpu.generation.communicator));
  tell("UNLIMITED", target.unlimited ? 1 : 0);
  // This machine's own GPUs and ranks say nothing about the virtual ones. A name alone unsets a variable.
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "RANK", "LOCAL_RANK", "WORLD_SIZE"})
    launch.variables.emplace_back(name);
  return launch;
}

}  // namespace meshplan
