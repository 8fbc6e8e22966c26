// What the flows of lowering share: one stage's program while it is being written.
#pragma once

#include "model/lowering/program.hpp"

namespace meshplan {

struct StageWriter {
  const Workload& workload;
  const ModelWork& work;
  const StateRules& rules;
  StageProgram& stage;

  [[nodiscard]] int blocks() const { return static_cast<int>(work.blocks.size()); }
  [[nodiscard]] int buckets() const { return static_cast<int>(stage.buckets.size()); }

  template <class A>
  void add(const A& action) const {
    stage.actions.emplace_back(action);
  }

  [[nodiscard]] int define(const Transfer& transfer) const {
    stage.transfers.push_back(transfer);
    return static_cast<int>(stage.transfers.size()) - 1;
  }

  void add_blocking(const Transfer& transfer) const {
    const int index = define(transfer);
    add(Start{index});
    add(Wait{index});
  }

  // For each block, the buckets that hold any of its parameters.
  [[nodiscard]] std::vector<std::vector<int>> buckets_by_block() const {
    std::vector<std::vector<int>> found(blocks());
    for (int bucket = 0; bucket < buckets(); ++bucket) {
      for (const ParameterRange& range : stage.buckets[bucket].ranges) found[range.block].push_back(bucket);
    }
    return found;
  }
};

}  // namespace meshplan
