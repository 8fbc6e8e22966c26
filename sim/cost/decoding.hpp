// What one copy of a model takes to generate: a prefill that products bound, and then one token at a time for
// each sequence, which memory bandwidth or the host bounds. Both are priced from the blocks' own tables.
#pragma once

#include "model/ops/block_work.hpp"
#include "sim/cost/route.hpp"

namespace meshplan {

class Decoder {
 public:
  // The workload's rollout names the engine, and its `tp`.
  Decoder(const Workload& trainer, const Cluster& cluster, ByteRate network_rate);

  // These are on each of the copy's GPUs.
  [[nodiscard]] Bytes weights() const { return weights_; }
  [[nodiscard]] Bytes cache(double tokens) const;
  [[nodiscard]] Bytes prefill_scratch(double prompts, Count tokens) const;

  // Each expert's matrices count, since engines load them one by one.
  [[nodiscard]] Count tensors() const { return tensors_; }

  [[nodiscard]] Seconds prefill(double prompts, Count tokens) const;

  // One more token for each of `sequences`, which have `context` tokens each.
  [[nodiscard]] Seconds step(double sequences, double context) const;

 private:
  [[nodiscard]] ModelWork work(double sequences, Count tokens) const;
  [[nodiscard]] Seconds reductions(double tokens) const;

  Workload workload_;
  const Node& node_;
  Route route_;
  bool in_trainer_;  // The model that trains generates, and no engine.
  Bytes weights_;
  Count tensors_ = 0;
};

}  // namespace meshplan
