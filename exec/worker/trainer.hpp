// Executes a stage's program, action by action.
#pragma once

#include <map>

#include "exec/worker/modules/modules.hpp"
#include "exec/worker/runtime/data.hpp"
#include "exec/worker/runtime/state.hpp"

namespace meshplan::worker {

struct StepResult {
  double loss = 0;
  double grad_norm = 0;
  StageTimeline timeline;
};

class Trainer {
 public:
  Trainer(const Rank& rank, Count stage, const Data& data);

  // `before_update` sees the weights with their gradients.
  StepResult step(Count index, const std::function<void(const std::deque<Weight>&)>& before_update);

  State& state() { return state_; }

 private:
  // A pass of a micro-batch that is about to enter a block.
  using Entry = std::tuple<Pass, int, int>;

  void perform(const Compute& compute);
  void perform(const Start& start);
  void perform(const Wait& wait);
  void perform(const Allocate& allocate);
  void perform(const Free& free);
  void perform(const GradientNorm& norm);
  void perform(const Update& update);
  void perform(const Overhead& /*overhead*/) {}

  Tensor forward(const Compute& compute, Tensor x);
  Tensor backward(const Compute& compute, Tensor dy);
  void weight_gradients(const Compute& compute);
  Tensor take(const Entry& entry);
  [[nodiscard]] Entry entry_of(int message) const;
  [[nodiscard]] bool reruns(int block) const;
  SideStream& side_stream(int key);

  struct SavedForward {
    Tape tape;
    Tensor input;  // It is kept only where the block is run again.
  };

  const Rank& rank_;
  const Data& data_;
  int head_;
  std::deque<Weight> weights_;
  State state_;
  std::map<int, ModulePtr> blocks_;
  std::map<int, std::unique_ptr<SideStream>> streams_;

  Count step_ = 0;
  Tensor loss_;
  Tensor norm_;
  std::map<Entry, Tensor> in_transit_;
  std::map<std::pair<int, int>, SavedForward> saved_;  // The key is a block and a micro-batch.
  std::map<std::pair<int, int>, std::vector<std::function<void()>>>
      put_off_;                     // These wait for a second half.
  std::map<int, Pending> pending_;  // The key is a transfer.
};

}  // namespace meshplan::worker
