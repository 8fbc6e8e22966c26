// Saves a run's state, all ranks at once, and loads it under any layout.
//
// Each rank writes its file into a folder that does not count. Rank 0 adds the manifest once all are on the
// disk, and then renames the folder, so a checkpoint is either whole or not there.
#pragma once

#include <future>

#include "exec/worker/runtime/safetensors.hpp"
#include "exec/worker/runtime/state.hpp"

namespace meshplan::worker {

class Checkpoints {
 public:
  Checkpoints(const Rank& rank, const StorePtr& store, State& state);

  void load();

  // An asynchronous one returns once the state has been copied to the host.
  void save(Count step);

  // Waits for one that is still being written, and throws what that threw.
  void finish();

 private:
  Bytes write(Count step, const NamedTensors& tensors) const;
  void commit(const std::filesystem::path& partial, const Manifest& manifest) const;

  const Rank& rank_;
  const CheckpointPlan& plan_;
  Count index_;
  c10d::Store* store_;  // It is a connection of its own, which is never closed.
  State& state_;
  std::future<void> writing_;
};

}  // namespace meshplan::worker
