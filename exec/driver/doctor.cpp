#include "exec/driver/doctor.hpp"

#include <unistd.h>

#include "base/messages/common.hpp"
#include "base/messages/run.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "exec/driver/supervise.hpp"
#include "exec/machine/machine.hpp"

namespace meshplan {
namespace {

std::string last_line(const std::string& text) { return split(trim(text), '\n').back(); }

// Asks Python about a distribution without importing it. The answer is empty where it is missing.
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
    if (said.empty()) {
      const std::string why = last_line(read_text(scratch.file("log")));
      return {"worker", false, msg::doctor_worker_does_not_start(program),
              why.empty() ? Message() : msg::verbatim(why)};
    }
    return {"worker", true, msg::verbatim(said.substr(0, said.find(". ")))};
  } catch (const std::exception& error) {
    return {"worker", false, msg::doctor_worker_needed(), message_of(error)};
  }
}

Finding examine_gpus() {
  try {
    const Node node = user_catalogue().local(std::nullopt);
    if (node.gpu.is_cpu) return {"GPUs", false, msg::doctor_no_gpus(), msg::doctor_gpus_not_needed()};
    return {"GPUs", true, msg::doctor_gpus(node.gpus, node.gpu.title, node.intra_node.fabric.title)};
  } catch (const InputError& error) {
    return {"GPUs", false, msg::doctor_gpus_unusable(), error.message()};
  }
}

}  // namespace

std::vector<Finding> examine() {
  const Finding worker = examine_worker();
  const auto library = [&](const std::string& name, const std::string& pattern, const std::string& linked) {
    if (worker.present && wording(worker.detail).find(linked) != std::string::npos)
      return Finding{name, true, msg::doctor_library_in_worker()};
    const std::string version = installed_version(pattern);
    if (!version.empty()) return Finding{name, true, msg::doctor_library_in_python(version)};
    return Finding{name, false, msg::doctor_library_missing(),
                   msg::doctor_install_torch(MESHPLAN_TORCH_VERSION)};
  };
  const auto app = find_program("meshplan-gui");
  return {{"planner", true, msg::verbatim("meshplan " MESHPLAN_VERSION)},
          app ? Finding{"app", true, msg::verbatim(app->string())}
              : Finding{"app", false, msg::doctor_app_missing(), msg::doctor_install_app()},
          worker,
          library("torch", "torch", "LibTorch"),
          library("NCCL", "nvidia.nccl.*", "NCCL"),
          examine_gpus()};
}

}  // namespace meshplan
