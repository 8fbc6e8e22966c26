// What PyTorch's allocator reserves for a stage, found by replaying the tensors of its first two steps.
#pragma once

#include "model/lowering/program.hpp"

namespace meshplan {

// What it holds at its peak beyond the tensors at theirs, when it has `room` before it must give anything
// back.
Bytes allocator_waste(const Workload& workload, const ModelWork& work, const StageProgram& stage,
                      Allocator kind, Bytes room);

}  // namespace meshplan
