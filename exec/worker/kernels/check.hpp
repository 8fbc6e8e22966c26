// Checks each of the worker's kernels against ATen, and turns on those that agree.
#pragma once

#include "exec/worker/runtime/device.hpp"
#include "exec/worker/runtime/tensor.hpp"

namespace meshplan::worker {

// MESHPLAN_KERNELS=aten turns all of them off, and MESHPLAN_KERNELS=timed also measures their rates.
std::vector<KernelCheck> check_kernels(Device& device, at::ScalarType dtype);

}  // namespace meshplan::worker
