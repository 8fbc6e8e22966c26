#include "exec/driver/doctor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/text.hpp"
#include "exec/driver/supervise.hpp"
#include "exec/machine/machine.hpp"
#include "exec/machine/process.hpp"

namespace meshplan {
namespace {

std::string last_line(const std::string& text) { return split(trim(text), '\n').back(); }

// Of a Python distribution, without importing it. Empty where it is missing.
std::string installed_version(const std::string& pattern) {
  constexpr const char* kScript =
      "import sys; del sys.path[0]; import importlib.metadata as m, re\n"
      "print(next((d.version for d in m.distributions() if re.fullmatch(sys.argv[1], d.name or '')), ''))";
  return last_line(output_of({"python3", "-c", kScript, pattern}).value_or(""));
}

Finding examine_worker() {
  try {
    const std::string program = worker_program();
    const Scratch scratch;
    Process worker({program, "--version"}, STDOUT_FILENO, scratch.file("log"));
    std::string said;
    while (worker.read_into(said)) {
    }
    if (said.empty())
      return {"worker", false, program + " does not start", last_line(read_text(scratch.file("log")))};
    return {"worker", true, said.substr(0, said.find(". "))};
  } catch (const std::exception& error) {
    return {"worker", false, "`run` and `calibrate` need it", error.what()};
  }
}

Finding examine_gpus() {
  try {
    const Node node = user_catalogue().local(std::nullopt);
    if (node.gpu.is_cpu)
      return {"GPUs", false, "nvidia-smi shows none", "Planning needs none. Runs use CPU processes."};
    return {"GPUs", true,
            fmt::format("{} x {}, on {}", node.gpus, node.gpu.title, node.intra_node.fabric.title)};
  } catch (const InputError& error) {
    return {"GPUs", false, "they cannot be used", error.what()};
  }
}

}  // namespace

std::vector<Finding> examine() {
  const Finding worker = examine_worker();
  const auto library = [&](const std::string& name, const std::string& pattern, const std::string& linked) {
    if (worker.present && worker.detail.find(linked) != std::string::npos)
      return Finding{name, true, "the worker has it"};
    const std::string version = installed_version(pattern);
    if (!version.empty()) return Finding{name, true, version + ", in python3"};
    return Finding{name, false, "python3 has none",
                   "pip install torch==" MESHPLAN_TORCH_VERSION ", which brings NCCL."};
  };
  const auto app = find_program("meshplan-gui");
  return {{"planner", true, "meshplan " MESHPLAN_VERSION},
          {"app", app.has_value(), app ? app->string() : "not found",
           app ? "" : "Install meshplan-gui, or build it with `make build`."},
          worker,
          library("torch", "torch", "LibTorch"),
          library("NCCL", "nvidia.nccl.*", "NCCL"),
          examine_gpus()};
}

}  // namespace meshplan
