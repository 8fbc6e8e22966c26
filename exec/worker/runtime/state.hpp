// The weights, gradients and optimizer state of a stage, doing what the program's actions say.
#pragma once

#include "exec/worker/runtime/table_rows.hpp"

namespace meshplan::worker {

class State {
 public:
  State(const Rank& rank, std::deque<Weight>& weights);

  void begin_step();
  void allocate(const Buffer& buffer);
  void free(const Buffer& buffer);

  // The work of a transfer, for a lane to run. What must precede it on the compute stream has been done.
  std::function<void()> prepare(const Transfer& transfer);

  // This rank's share of the squared norm of the whole model's gradient.
  [[nodiscard]] Tensor squared_norm() const;

  // AdamW, with gradients clipped to a norm of 1.
  void update(const Tensor& norm);

 private:
  // One bucket. Where nothing is sharded, a rank's own part is the whole.
  struct Store {
    Slab trainable;
    Slab frozen;
    const Communicator* copies = nullptr;  // the ranks that hold the same parameters
    Communicator owners;                   // those of them that share out the optimizer's work
    bool dense = true;
    bool tied = false;
    Tensor whole;
    Tensor whole_frozen;
    Tensor whole_gradient;
    Tensor own;  // where this rank's part of the weights rests
    Tensor own_frozen;
    Tensor own_gradient;
    Tensor master;
    Tensor first_moment;
    Tensor second_moment;
    bool reduced = false;  // in this step
  };

  [[nodiscard]] Tensor zeros(Count elements, Bytes size, bool on_host) const;
  void place_weights(Store& store) const;
  void place_optimizer(Store& store) const;
  std::function<void()> gather(const Store& store) const;
  std::function<void()> reduce(Store& store) const;
  std::function<void()> tie(const Store& store) const;

  const Rank& rank_;
  const Storage& storage_;
  const Sharding& sharding_;
  Offload offload_;
  std::vector<Store> stores_;
  std::optional<TableState> tables_;
  Tensor steps_;
};

}  // namespace meshplan::worker
