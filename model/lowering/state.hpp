// The model's state on one rank: what rests there between steps, and what updating it takes.
#pragma once

#include "model/ops/block_work.hpp"
#include "model/training/storage.hpp"

namespace meshplan {

struct PersistentMemory {
  MemoryParts device;
  Bytes host;
  Bytes loaded;     // A process holds the stage's whole weights before they go to the device.
  Bytes quantised;  // The device holds these whole weights once, before they are sharded.
  Bytes saved;      // One process of a node holds this while it writes a checkpoint.
};

// The optimizer's step over this rank's share, with the gradient norm and clipping before it.
struct Update {
  double elements = 0;
  Bytes traffic;
  bool on_host = false;
  Flops products;  // Muon runs these in 16 bits.
};

class StateRules {
 public:
  explicit StateRules(const Workload& workload);

  [[nodiscard]] const Workload& workload() const { return workload_; }
  [[nodiscard]] const Storage& storage() const { return storage_; }
  [[nodiscard]] const Sharding& sharding() const { return sharding_; }

  // The ranks that hold copies, or shards, of a group's parameters.
  [[nodiscard]] double ranks(ParameterGroup group) const { return ranks_[group]; }

  // How many of these trainable elements have their optimizer state on this rank.
  [[nodiscard]] double owned(ParameterGroup group, double trainable) const;

  // Whether whole gradients stay allocated between steps, and whether shards of them do.
  [[nodiscard]] bool keeps_whole_gradients() const;
  [[nodiscard]] bool keeps_gradient_shards() const;

  // DeepSpeed copies each gradient into one bucket as soon as it is made, and reduces that when it is full.
  // Stage 3 always holds the bucket, and the others from their first gradient on.
  [[nodiscard]] Bytes staging_bucket() const;
  [[nodiscard]] bool stages_gradients() const { return sharding_.gradients && staging_bucket() > Bytes(); }

  [[nodiscard]] GradientWrite gradient_write(bool first_micro_batch) const;

  // The size of whole weights at rest and while their block runs, and of the gradients that backward makes.
  [[nodiscard]] Bytes weight_bytes(const ParameterShard& shard) const {
    return shard.trainable * storage_.weight + shard.frozen;
  }
  [[nodiscard]] Bytes gathered_bytes(const ParameterShard& shard) const {
    const Bytes spared = storage_.gathers_fp8 ? storage_.gathered - size_of(Dtype::fp8) : Bytes();
    return shard.trainable * storage_.gathered + shard.frozen * storage_.frozen_gathered -
           std::min(shard.matrices, shard.trainable) * spared;
  }
  [[nodiscard]] Bytes gradient_bytes(const ParameterShard& shard) const {
    return shard.trainable * storage_.gradient;
  }

  // The size of an element of a gradient as it goes to the host.
  [[nodiscard]] Bytes host_gradient() const { return std::max(storage_.master, storage_.accumulated); }

  [[nodiscard]] PersistentMemory persistent(const ParameterShards& shards, Count weight_versions = 1) const;

  // However they are sharded or offloaded, the ranks and their hosts together hold at least this.
  [[nodiscard]] Bytes least_persistent(const ParameterShard& shard) const;

  [[nodiscard]] Update update(const ParameterShards& shards) const;

  // The update holds fp32 copies of 16-bit gradients, and what an unfused optimizer makes.
  [[nodiscard]] Bytes update_scratch(const ParameterShards& shards) const;

 private:
  [[nodiscard]] bool is_foreach() const;
  // The trainable elements that Muon updates. AdamW takes the rest, with a second moment.
  [[nodiscard]] double under_muon(const ParameterShard& shard) const;
  [[nodiscard]] Bytes on_host(double elements, Bytes weights) const;

  const Workload& workload_;
  Storage storage_;
  Sharding sharding_;
  EnumMap<ParameterGroup, double> ranks_;
};

}  // namespace meshplan
