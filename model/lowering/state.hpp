// The model's state on one rank: what rests there between steps, and what updating it takes.
#pragma once

#include "model/ops/block_work.hpp"
#include "model/training/storage.hpp"

namespace meshplan {

struct PersistentMemory {
  MemoryParts device;
  Bytes host;
  Bytes loaded;  // the stage's weights, whole, as a process holds them before they go to the device
};

// The optimizer's step over this rank's share, with the gradient norm and clipping before it.
struct Update {
  double elements = 0;
  Bytes traffic;
  bool on_host = false;
};

class StateRules {
 public:
  explicit StateRules(const Workload& workload);

  [[nodiscard]] const Storage& storage() const { return storage_; }
  [[nodiscard]] const Sharding& sharding() const { return sharding_; }

  // The ranks that hold copies, or shards, of a group's parameters.
  [[nodiscard]] double ranks(ParameterGroup group) const { return ranks_[group]; }

  // Trainable elements whose optimizer state is this rank's.
  [[nodiscard]] double owned(ParameterGroup group, double trainable) const;

  // Whether whole gradients stay allocated between steps, and whether shards of them do.
  [[nodiscard]] bool keeps_whole_gradients() const;
  [[nodiscard]] bool keeps_gradient_shards() const;

  [[nodiscard]] GradientWrite gradient_write(bool first_micro_batch) const;

  // Of a block's weights while it runs.
  [[nodiscard]] Bytes gathered_bytes(const ParameterShard& shard) const;

  // Memory traffic of adding one backward's gradients to those held.
  [[nodiscard]] Bytes add_traffic(double trainable) const;

  // Of gradients as they go to the host.
  [[nodiscard]] Bytes host_gradient() const { return std::max(storage_.master, storage_.accumulated); }

  [[nodiscard]] PersistentMemory persistent(const ParameterShards& shards) const;
  [[nodiscard]] Update update(const ParameterShards& shards) const;

  // Live during the update: fp32 copies of 16-bit gradients, and what an unfused optimizer makes.
  [[nodiscard]] Bytes update_scratch(const ParameterShards& shards) const;

 private:
  [[nodiscard]] bool is_foreach() const;
  const Workload& workload_;
  Storage storage_;
  Sharding sharding_;
  EnumMap<ParameterGroup, double> ranks_;
};

}  // namespace meshplan
