// A block as a table of operations, and what follows from that table under a recomputation policy.
#pragma once

#include <vector>

#include "model/ops/block_inputs.hpp"
#include "model/ops/memory_parts.hpp"
#include "model/ops/operation.hpp"

namespace meshplan {

// What backward does with a parameter's gradient.
enum class GradientWrite : std::uint8_t {
  fresh,     // leaves it in a new tensor
  added,     // makes a new tensor, adds it to the held one and drops it
  in_place,  // accumulates into the held one
};
constexpr auto enum_names(GradientWrite /*tag*/) { return names("fresh", "added", "in-place"); }

// Memory over a block's passes, each relative to what was allocated when the pass began.
struct Footprint {
  MemoryParts kept;  // from forward to backward: activations and logits
  MemoryParts forward_peak;
  EnumMap<GradientWrite, MemoryParts> backward_peak;
};

// The parameters of one group that a rank holds.
struct ParameterShard {
  double trainable = 0;
  Bytes frozen;
  double fp8 = 0;  // elements that fp8 training casts
  Bytes tables;    // sharded embedding tables, which are never gathered or reduced
  Bytes table_state;

  ParameterShard& operator+=(const ParameterShard& other) {
    trainable += other.trainable;
    frozen += other.frozen;
    fp8 += other.fp8;
    tables += other.tables;
    table_state += other.table_state;
    return *this;
  }
  friend ParameterShard operator*(const ParameterShard& h, double k) {
    return {h.trainable * k, h.frozen * k, h.fp8 * k, h.tables * k, h.table_state * k};
  }
};

ParameterShard shard_of(const Parameter& parameter, const Storage& storage);

using ParameterShards = EnumMap<ParameterGroup, ParameterShard>;

struct BlockWork {
  std::vector<Parameter> parameters;
  ParameterShards shards;
  double borrowed = 0;  // trainable elements that it uses but another block holds
  StreamOps forward;
  StreamOps recompute;  // run again before `backward`
  StreamOps backward;
  Footprint footprint;
};

// One for each of the model's kinds of block.
using ModelWork = std::vector<BlockWork>;

ModelWork work_of(const Task& task, const BlockInputs& inputs);
inline ModelWork work_of(const Workload& workload) { return work_of(*workload.task, BlockInputs(workload)); }

// Of the activations between two blocks, on one rank.
Bytes stream_bytes(const Workload& workload);

// Of the matrix products, with attention counted as it is masked, and without its backward's second look at
// the scores.
Flops useful_flops(const StreamOps& steps);

}  // namespace meshplan
