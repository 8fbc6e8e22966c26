// The kernels on a GPU. They are compiled for it when they are first needed.
#pragma once

#include <c10/core/ScalarType.h>

#include "exec/worker/kernels/arithmetic.hpp"

namespace meshplan::worker::kernels {

// `kernel` points to the struct of that name, and a row has `packs`. Throws where it cannot be compiled or
// launched.
void launch_on_gpu(const std::string& name, c10::ScalarType dtype, Index blocks, Index packs, void* kernel);

}  // namespace meshplan::worker::kernels
