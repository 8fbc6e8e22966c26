// How a workload holds its state: bytes an element, and which of it is sharded.
#pragma once

#include "model/training/workload.hpp"

namespace meshplan {

struct Storage {
  Bytes activation;   // a product's operands and results
  Bytes residual;     // the stream between blocks, which autocast leaves in fp32
  Bytes weight;       // a trainable parameter at rest
  Bytes gathered;     // the same while its block runs
  Bytes frozen;       // a parameter under LoRA
  Bytes quantised;    // a linear layer's under QLoRA
  Bytes gradient;     // as backward makes it
  Bytes accumulated;  // as it is held between micro-batches
  Bytes reduced;      // as it is sent
  Bytes master;       // the optimizer's own copy of a weight
  Bytes moments;
  Bytes table;                 // a sharded embedding table, which has no 16-bit copy
  bool casts_weights = false;  // autocast
  bool caches_fp8 = false;     // weights are cast to fp8 once a step, not at each use

  bool operator==(const Storage&) const = default;
};

Storage storage_of(const Workload& workload);

// The optimizer's state for one row of a sharded table.
Bytes table_state(Optimizer optimizer, const Storage& storage, Count dim);

struct Sharding {
  bool optimizer = false;
  bool gradients = false;
  bool weights = false;
  bool reshards = false;  // gathered weights are dropped between forward and backward
  // A pipeline would gather and reduce for every micro-batch, so it does each once and holds both whole.
  bool once_per_step = false;

  [[nodiscard]] bool reduces_each_micro_batch() const { return gradients && !once_per_step; }
};

Sharding sharding_of(const Workload& workload);

}  // namespace meshplan
