// Where a stage's gradients are held, and when they are reduced.
//
// Whole gradients accumulate over the micro-batches and are reduced during the last. Sharded ones are reduced
// in every backward, one bucket at a time, and only the shard is kept, unless FSDP defers that to the last.
#pragma once

#include <set>

#include "model/lowering/stage_writer.hpp"

namespace meshplan {

class GradientFlow {
 public:
  GradientFlow(const StageWriter& out, Count accumulation);

  void begin_step();
  void before(const Compute& backward);
  void after(const Compute& backward);
  void end_chunk();
  void end_backward();
  void end_step();

 private:
  [[nodiscard]] Buffer reduce_input(int bucket) const;
  [[nodiscard]] Buffer block_gradients(int block) const;

  // Whether a backward keeps its gradients whole for a later one to reduce.
  [[nodiscard]] bool defer(const Compute& backward);
  void open_staging();
  void stage(int bucket);
  void hold(const Buffer& buffer);
  void reduce_whole(int bucket);
  void reduce_into_shard(int bucket, const Compute& backward);
  void await_reductions();

  const StageWriter& out_;
  Count accumulation_;
  bool each_micro_batch_;
  Count first_reduced_;  // Sharded gradients are reduced from this micro-batch on.
  std::vector<std::vector<int>> buckets_of_;
  std::vector<int> transfers_;
  std::vector<int>
      unreduced_;       // This many buckets of each block still have their gradients in fresh tensors.
  std::set<int> open_;  // Backward is accumulating into these buckets.
  std::vector<int> deferred_;
  std::vector<int> reducing_;
  std::vector<Buffer> held_;      // They are freed after the update.
  std::vector<Buffer> unjoined_;  // These whole gradients wait for the rest of their unit.
  bool has_staging_ = false;
  Bytes staged_;  // The staging bucket holds this much.
};

}  // namespace meshplan
