#pragma once

#include "model/lowering/program.hpp"

namespace meshplan {

// The buckets of a stage's chunks. Sharded weights make one of each block; otherwise trainable tensors fill
// buckets in the order of backward.
std::vector<Bucket> make_buckets(const StateRules& rules, const ModelWork& work, const Chunks& chunks,
                                 Count stage);

}  // namespace meshplan
