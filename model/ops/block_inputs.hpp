// All that a block's table of operations may depend on. It is both the argument that builds the tables and
// the key that they are cached by, so a new setting cannot reach one without the other.
#pragma once

#include "model/training/storage.hpp"

namespace meshplan {

// One rank's micro-batch, before context parallelism shares out its tokens.
struct BatchShape {
  Count sequences = 1;
  BatchLengths lengths;
  bool has_padding = false;
  Count images = 0;  // Each sequence holds this many.
  ImageSize image;
  Count audio_seconds = 0;
  bool operator==(const BatchShape&) const = default;
};

// The part of a layout that a block can see.
struct BlockLayout {
  Count tp = 1;
  Count cp = 1;
  Count ep = 1;
  Count expert_tp = 1;
  Count table_ranks = 1;  // This many ranks share out the embedding tables.
  bool sequence_parallel = false;
  bool copies_tied_table = false;  // The embedding and a head that is tied to it are on different stages.
  ContextKind cp_kind = ContextKind::ring;
  Recompute recompute = Recompute::none;
  TableSharding tables = TableSharding::replicated;
  bool operator==(const BlockLayout&) const = default;
};

struct BlockInputs {
  explicit BlockInputs(const Workload& workload);

  // These bound time: the sequences are as short as in any micro-batch, and so many that they have at least
  // the tokens of the workload's own.
  [[nodiscard]] static BlockInputs least(const Workload& workload);

  BatchShape batch;                     // Time follows this, the mean one.
  BatchLengths worst;                   // Memory follows these.
  std::optional<BatchShape> evaluated;  // This is the worst that evaluation meets.
  BlockLayout layout;
  Precision precision;
  Optimizer optimizer;
  Method method;
  Lora lora;
  bool freeze_vision;
  Storage storage;
  Stack stack;
  TaskKind task;
  double scored_share;             // The head runs on this share of the tokens.
  std::vector<int> spared_blocks;  // These layers of the trained model are not recomputed after all.

  bool operator==(const BlockInputs&) const = default;

  // It takes only what a search varies. Leaving a member out costs time, but is never wrong.
  struct Hash {
    std::size_t operator()(const BlockInputs& inputs) const;
  };
};

}  // namespace meshplan
