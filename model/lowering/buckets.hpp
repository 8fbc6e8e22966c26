#pragma once

#include <span>

#include "model/lowering/program.hpp"

namespace meshplan {

// The buckets of a stage's chunks. Sharded weights make one of each block; otherwise trainable tensors fill
// buckets in the order of backward.
std::vector<Bucket> make_buckets(const Workload& workload, const ModelWork& work,
                                 std::span<const Chunk> chunks);

// What a holding of one group sends when it is gathered, and when its gradients are reduced.
CommSequence gather_comms(const Workload& workload, const StateRules& rules, ParameterGroup group,
                          const ParameterShard& shard);
CommSequence reduce_comms(const Workload& workload, const StateRules& rules, ParameterGroup group,
                          const ParameterShard& shard);

// What one stage sends to another for a micro-batch.
CommSequence send_comms(const Workload& workload, Pass pass);

}  // namespace meshplan
