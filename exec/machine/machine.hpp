// This machine, as `node: local` means it.
#pragma once

#include "hwprofiles/catalogue.hpp"
#include "model/protocol/request.hpp"

namespace meshplan {

// That this process may run on.
Count usable_cores();

// What to make of the machine.
struct MachineUse {
  std::optional<DeviceKind> device;  // by default its GPUs, if it has any
  bool shares_gpus = false;          // more ranks than GPUs are allowed
};

// Its GPUs and their links as nvidia-smi reports them, or else CPU processes. `ranks` is how many the job
// wants on each machine. Refuses a GPU that no profile describes.
Node local_node(const Catalogue& catalogue, std::optional<Count> ranks, MachineUse use);

// Those of MESHPLAN_PROFILES.
ProfileFolders profile_folders();

// The built-in profiles, the user's, and this machine.
Catalogue user_catalogue();

}  // namespace meshplan
