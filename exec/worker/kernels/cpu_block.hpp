// One block of a kernel on a CPU.
#pragma once

#include "exec/worker/kernels/arithmetic.hpp"

namespace meshplan::worker::kernels {

// It is defined for each kernel, of float and of Bf16.
template <class Kernel>
void run_block(const Kernel& kernel, Index index, Index blocks);

}  // namespace meshplan::worker::kernels
