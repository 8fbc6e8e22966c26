// The weights, gradients and optimizer state of a stage, doing what the program's actions say.
#pragma once

#include "exec/worker/runtime/table_rows.hpp"

namespace meshplan::worker {

class State {
 public:
  State(const Rank& rank, std::deque<Weight>& weights);

  // What a checkpoint has of this rank: views of its trained weights and their moments.
  [[nodiscard]] std::vector<HeldState> held() const;

  // Goes on from what has been written to those views.
  void resume(Count step);

  void begin_step();
  void allocate(const Buffer& buffer);
  void free(const Buffer& buffer);

  // The work of a transfer, for a side stream to run. What must precede it on the compute stream has been
  // done.
  std::function<void()> prepare(const Transfer& transfer);

  // This rank's share of the squared norm of the whole model's gradient.
  [[nodiscard]] Tensor squared_norm() const;

  // Runs AdamW, with gradients clipped to a norm of 1.
  void update(const Tensor& norm);

 private:
  // Where nothing is sharded, a rank's own part is the whole.
  struct BucketState {
    FlatParameter trainable;
    FlatParameter frozen;
    const Communicator* copies = nullptr;  // These ranks hold the same parameters.
    Communicator owners;                   // These of them share out the optimizer's work.
    bool dense = true;
    bool tied = false;
    Tensor whole;
    Tensor whole_frozen;
    Tensor whole_gradient;
    Tensor own;  // This rank's part of the weights stays here between passes.
    Tensor own_frozen;
    Tensor own_gradient;
    Tensor master;
    Tensor first_moment;
    Tensor second_moment;
    bool reduced = false;  // It has been reduced at least once in this step.
  };

  [[nodiscard]] Tensor zeros(Count elements, Bytes size, bool on_host) const;
  void allocate_weights(BucketState& bucket) const;
  void allocate_optimizer(BucketState& bucket) const;
  static Tensor narrowed(const BucketState& bucket);
  void add_on_host(const Tensor& sum, const Tensor& shard) const;
  std::function<void()> gather(const BucketState& bucket) const;
  std::function<void()> reduce(BucketState& bucket) const;
  std::function<void()> tie(const BucketState& bucket) const;

  const Rank& rank_;
  const Storage& storage_;
  const Sharding& sharding_;
  Offload offload_;
  std::vector<BucketState> buckets_;
  std::optional<TableState> tables_;
  Tensor steps_;
  Tensor staging_;
};

}  // namespace meshplan::worker
