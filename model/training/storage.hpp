// How a workload holds its state: bytes an element, and which of it is sharded.
#pragma once

#include "model/training/workload.hpp"

namespace meshplan {

struct Storage {
  // Each size is that of one element.
  Bytes activation;   // A product's operands and results have it.
  Bytes residual;     // Autocast leaves the stream between blocks in fp32.
  Bytes weight;       // A trainable parameter has it at rest.
  Bytes gathered;     // It has this while its block runs.
  Bytes frozen;       // A parameter that does not train has it.
  Bytes quantised;    // A linear layer's weight has it under QLoRA.
  Bytes gradient;     // Backward makes gradients in it.
  Bytes accumulated;  // They are held in this between micro-batches.
  Bytes reduced;      // They are sent in this.
  Bytes master;       // It is zero unless the optimizer keeps its own copy of a weight.
  Bytes moments;
  Bytes table;         // A sharded embedding table has no 16-bit copy.
  Bytes other_frozen;  // These two are those of a reference model or a teacher.
  Bytes other_quantised;
  double frozen_gathered = 1;  // FSDP gathers frozen weights at this share of their size.
  FrozenSharding other_sharding = FrozenSharding::blocks;
  bool autocast = false;
  bool casts_weights = false;  // Autocast does so at every use.
  bool caches_fp8 = false;     // Weights are cast to fp8 once a step, not at each use.
  bool gathers_fp8 = false;    // They are cast before they are gathered, and have no 16-bit copy.

  // The most precise copy of a trainable parameter, and that with its moments.
  [[nodiscard]] Bytes precise() const { return std::max(master, weight); }
  [[nodiscard]] Bytes updated() const { return precise() + moments; }

  [[nodiscard]] bool quantises() const { return quantised < activation; }

  // Autocast casts such weights at every use too.
  [[nodiscard]] bool casts_frozen() const { return autocast && frozen * frozen_gathered > activation; }

  // A frozen module may be loaded otherwise than the trained one.
  [[nodiscard]] Storage of(const Module& module) const {
    if (module.trained) return *this;
    Storage own = *this;
    own.frozen = other_frozen;
    own.quantised = other_quantised;
    own.residual = own.casts_frozen() ? kFp32 : activation;
    return own;
  }

  bool operator==(const Storage&) const = default;
};

Storage storage_of(const Workload& workload);

// The optimizer's state for one row of a sharded table.
Bytes table_state(Optimizer optimizer, const Storage& storage, Count dim);

struct Sharding {
  bool optimizer = false;
  bool gradients = false;
  bool weights = false;
  bool reshards = false;  // Gathered weights are dropped between forward and backward.
  // A pipeline would gather and reduce for every micro-batch, so it does each once and holds both whole.
  bool once_per_step = false;
  // Of the micro-batches that would each reduce their gradients, all but the last keep them whole instead.
  bool defers_reduction = false;

  [[nodiscard]] bool reduces_each_micro_batch() const { return gradients && !once_per_step; }
};

Sharding sharding_of(const Workload& workload);

}  // namespace meshplan
