#include "exec/machine/launcher.hpp"

#include <unistd.h>

#include "base/documents/fields.hpp"
#include "base/environment.hpp"
#include "base/messages/run.hpp"
#include "model/arch/limits.hpp"

namespace meshplan {
namespace {

constexpr Range kPortRange{1, 65535};

// Without MASTER_PORT, a Slurm job takes a port by its number from this range, below the ephemeral ones.
constexpr Count kFirstPort = 20000;
constexpr Count kPorts = 10000;
constexpr Count kPortsPerJob = 16;  // The first steps of neighbouring jobs then take different ports.

Value variable(const char* name) {
  std::string text = environment(name);
  if (text.empty())
    throw InputError({"the environment"},
                     {name, "", msg::ranks_variable_unset, msg::ranks_start_with_launcher});
  Value value = scalar(std::move(text), {"the environment"});
  value.path = name;
  return value;
}

Count number(const char* name, Range range) { return read_count(variable(name), range); }

Count number_or(const char* name, Range range, Count fallback) {
  return environment(name).empty() ? fallback : number(name, range);
}

// "node[03-08,11],login" gives "node03".
std::string first_host(const std::string& list) {
  std::string host;
  for (std::size_t at = 0; at < list.size() && list[at] != ','; ++at) {
    if (list[at] != '[') {
      host += list[at];
      continue;
    }
    host += list.substr(at + 1, list.find_first_of(",-]", at) - at - 1);
    at = std::min(list.find(']', at), list.size());
  }
  return host;
}

Launch from_torchrun() {
  Launch launch{.launcher = "torchrun", .ranks = number("WORLD_SIZE", kGpuRange)};
  launch.rank = number("RANK", {0, real(launch.ranks - 1)});
  launch.local_rank = number_or("LOCAL_RANK", or_zero(kGpuRange), 0);
  launch.ranks_per_node = number_or("LOCAL_WORLD_SIZE", kGpuRange, 1);
  // torchrun's agent holds the port, and every rank is its client.
  launch.rendezvous = {.host = variable("MASTER_ADDR").text,
                       .port = static_cast<int>(number("MASTER_PORT", kPortRange)),
                       .serves = launch.rank == 0 && environment("TORCHELASTIC_USE_AGENT_STORE") != "True"};
  return launch;
}

Launch from_slurm() {
  Launch launch{.launcher = "srun", .ranks = number("SLURM_STEP_NUM_TASKS", kGpuRange)};
  launch.rank = number("SLURM_PROCID", {0, real(launch.ranks - 1)});
  launch.local_rank = number("SLURM_LOCALID", or_zero(kGpuRange));
  launch.ranks_per_node = ceil_div(launch.ranks, number("SLURM_STEP_NUM_NODES", kGpuRange));
  const Count usual_port = kFirstPort + (number("SLURM_JOB_ID", kNotNegative) * kPortsPerJob +
                                         number_or("SLURM_STEP_ID", kNotNegative, 0)) %
                                            kPorts;
  const std::string host = environment("MASTER_ADDR");
  launch.rendezvous = {.host = host.empty() ? first_host(variable("SLURM_STEP_NODELIST").text) : host,
                       .port = static_cast<int>(number_or("MASTER_PORT", kPortRange, usual_port)),
                       .serves = launch.rank == 0};
  return launch;
}

struct MpiVariables {
  const char* ranks;
  const char* rank;
  const char* local_ranks;
  const char* local_rank;
};

// These are Open MPI's, and those of MPICH's Hydra.
constexpr auto kMpiVariables =
    std::to_array<MpiVariables>({{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK",
                                  "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
                                 {"PMI_SIZE", "PMI_RANK", "MPI_LOCALNRANKS", "MPI_LOCALRANKID"}});

// MPI does not say where rank 0 is. Ranks on one node have one parent, whose number gives them a port.
Launch from_mpirun(const MpiVariables& names) {
  constexpr Count kTorchPort = 29500;
  Launch launch{.launcher = "mpirun", .ranks = number(names.ranks, kGpuRange)};
  launch.rank = number(names.rank, {0, real(launch.ranks - 1)});
  launch.local_rank = number(names.local_rank, or_zero(kGpuRange));
  launch.ranks_per_node = number(names.local_ranks, kGpuRange);
  const bool is_one_node = launch.ranks_per_node == launch.ranks;
  if (!is_one_node && environment("MASTER_ADDR").empty())
    throw InputError({"the environment"},
                     {"MASTER_ADDR", "", msg::ranks_variable_unset, msg::ranks_name_first_host});
  const Count usual_port = is_one_node ? kFirstPort + ::getppid() % kPorts : kTorchPort;
  launch.rendezvous = {.host = environment("MASTER_ADDR").empty() ? "127.0.0.1" : environment("MASTER_ADDR"),
                       .port = static_cast<int>(number_or("MASTER_PORT", kPortRange, usual_port)),
                       .serves = launch.rank == 0};
  return launch;
}

}  // namespace

std::optional<Launch> find_launch() {
  // torchrun goes first, because srun may have started it.
  if (!environment("RANK").empty()) {
    return number("WORLD_SIZE", kGpuRange) > 1 ? std::optional(from_torchrun()) : std::nullopt;
  }
  for (const MpiVariables& names : kMpiVariables) {
    if (environment(names.local_rank).empty()) continue;
    return number(names.ranks, kGpuRange) > 1 ? std::optional(from_mpirun(names)) : std::nullopt;
  }
  return number_or("SLURM_STEP_NUM_TASKS", kGpuRange, 1) > 1 ? std::optional(from_slurm()) : std::nullopt;
}

}  // namespace meshplan
