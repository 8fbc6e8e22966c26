// When a stage's weights are gathered, waited for and dropped.
//
// Sharded weights are gathered block by block, ahead of use. Whole weights under a sharded optimizer are
// refreshed once, at the start of the step, where the first forward can hide it.
#pragma once

#include "model/lowering/stage_writer.hpp"

namespace meshplan {

class WeightFlow {
 public:
  explicit WeightFlow(const StageWriter& out);

  void begin_step();
  void before(Pass pass, int block, Chunk chunk, const PhaseWork& phase);
  void after(Pass pass, int block, const PhaseWork& phase);
  void end_backward();

 private:
  enum class State : std::uint8_t { absent, coming, present };

  [[nodiscard]] Buffer buffer(int bucket) const;
  void hold_last_gather(int block);
  void fetch(int bucket);
  void await(int bucket);
  void drop(int bucket);

  const StageWriter& out_;
  bool sharded_;
  Count prefetch_;
  std::vector<std::vector<int>> buckets_of_;
  std::vector<int> transfers_;
  std::vector<State> states_;
  std::optional<Buffer> last_gather_;
  Count missing_ = 0;  // This many buckets are not present.
};

}  // namespace meshplan
