// GPUs as people name them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hwprofiles/hardware.hpp"

namespace meshplan {

// Whether nvidia-smi or NCCL gives a GPU this name. Older drivers leave out the maker.
bool is_device(const Gpu& gpu, const std::string& name);

// The GPUs that `H100`, `A100 80GB` or a driver's name may mean. A name that leaves the form open means the
// SXM part, as it does in the clouds' lists.
std::vector<Gpu> gpus_called(const std::string& name, std::vector<Gpu> known);

struct CountedGpu {
  std::string count;
  std::string name;
};

// Splits `8xH100`, `H100 x 8` or `H100:8`.
std::optional<CountedGpu> split_count(const std::string& text);

}  // namespace meshplan
