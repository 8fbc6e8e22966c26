// This machine, as `node: local` means it.
#pragma once

#include "hwprofiles/catalogue.hpp"
#include "model/protocol/request.hpp"

namespace meshplan {

// The cores that this process may run on.
Count usable_cores();

// What to make of the machine.
struct MachineUse {
  std::optional<DeviceKind> device;  // By default it is the GPUs, if there are any.
  bool shares_gpus = false;          // More ranks than GPUs are allowed.
};

// The machine's GPUs and their links as nvidia-smi reports them, or else CPU processes. `ranks` is how many
// the job wants on each machine. Refuses a GPU that no profile describes.
Node local_node(const Catalogue& catalogue, std::optional<Count> ranks, MachineUse use);

// The folders that MESHPLAN_PROFILES names.
ProfileFolders profile_folders();

// The built-in profiles, the user's, and this machine.
Catalogue user_catalogue(const ProfileFolders& folders = profile_folders(), MachineUse use = {});

}  // namespace meshplan
