// The names that trainers and DeepSpeed give to optimizers.
#pragma once

#include "planner/import/draft.hpp"

namespace meshplan::configs {

// Takes any spelling, such as adamw_torch_fused or paged_adamw_8bit.
void read_optimizer(Source& source, Names names);

}  // namespace meshplan::configs
