// A block as a table of operations, and what follows from that table under a recomputation policy.
#pragma once

#include <vector>

#include "model/ops/block_inputs.hpp"
#include "model/ops/memory_parts.hpp"
#include "model/ops/operation.hpp"

namespace meshplan {

// What backward does with a parameter's gradient.
enum class GradientWrite : std::uint8_t {
  fresh,     // It leaves the gradient in a new tensor.
  added,     // It makes a new tensor, adds that to the held one and drops it.
  in_place,  // It accumulates into the held one.
};
constexpr auto enum_names(GradientWrite /*tag*/) { return names("fresh", "added", "in-place"); }

// What one operation asks of the allocator.
struct OperationMemory {
  Bytes kept;      // It stays from forward to backward.
  Bytes restored;  // Rerunning makes it, and it lives until the operation's backward.
  Bytes forward_scratch;
  Bytes backward_scratch;
  Bytes tensor;  // Each of these comes in tensors of this size, or in one.
  std::string name;
  MemoryPart part = MemoryPart::activations;  // What it keeps counts toward this.
};

// Memory over a block's passes, each relative to what was allocated when the pass began.
struct Footprint {
  MemoryParts kept;  // Activations and logits stay from forward to backward.
  MemoryParts forward_peak;
  MemoryParts evaluation_peak;  // It is relative to what is allocated besides activations and logits.
  EnumMap<GradientWrite, MemoryParts> backward_peak;
  Bytes between_halves;    // This stays, instead of `kept`, from the input's gradient to the weights'.
  Bytes largest_gradient;  // It is that of one operation's parameters.
  std::vector<OperationMemory> operations;  // The first is the checkpoint.
};

// The parameters of one group that a rank holds.
struct ParameterShard {
  double trainable = 0;
  Bytes frozen;
  double matrices = 0;  // This many elements are in the layers' products, whether they train or not.
  Bytes tables;         // Sharded embedding tables are never gathered or reduced.
  Bytes table_state;
  Bytes replicated;  // Nor is a frozen module that every rank holds whole.

  ParameterShard& operator+=(const ParameterShard& other) {
    trainable += other.trainable;
    frozen += other.frozen;
    matrices += other.matrices;
    tables += other.tables;
    table_state += other.table_state;
    replicated += other.replicated;
    return *this;
  }
  friend ParameterShard operator*(const ParameterShard& shard, double k) {
    return {shard.trainable * k, shard.frozen * k,      shard.matrices * k,
            shard.tables * k,    shard.table_state * k, shard.replicated * k};
  }
};

ParameterShard shard_of(const Parameter& parameter, const Storage& storage);

using ParameterShards = EnumMap<ParameterGroup, ParameterShard>;

struct BlockWork {
  std::vector<Parameter> parameters;
  ParameterShards shards;
  double borrowed = 0;  // It uses this many trainable elements that another block holds.
  StreamOps forward;
  StreamOps recompute;  // These run again before `backward`.
  StreamOps backward;
  Footprint footprint;
};

// Blocks [first, end) of a ModelWork are one phase's pass through its module.
struct PhaseWork {
  Phase phase;
  int first = 0;
  int end = 0;
  // A module's weights count toward its last phase, whose blocks come this much later.
  int to_weights = 0;
};

// The blocks of every phase of a task, numbered in the order of forward.
struct ModelWork {
  std::vector<BlockWork> kinds;  // Each distinct block of a phase is here once.
  std::vector<int> blocks;       // They index `kinds`.
  std::vector<PhaseWork> phases;

  [[nodiscard]] const BlockWork& block(int index) const { return kinds[blocks[index]]; }
  [[nodiscard]] const PhaseWork& trained() const { return phases.back(); }
  [[nodiscard]] ParameterShards shards() const;
};

ModelWork work_of(const Task& task, const BlockInputs& inputs);
inline ModelWork work_of(const Workload& workload) { return work_of(*workload.task, BlockInputs(workload)); }

// The activations between two blocks on one rank. Forward carries every phase's, and backward the trained
// one's.
Bytes stream_bytes(const Workload& workload, Pass pass = Pass::backward);

// Counts the matrix products. Attention counts as it is masked, without the scores that its backward makes
// again.
Flops useful_flops(const StreamOps& ops);

}  // namespace meshplan
