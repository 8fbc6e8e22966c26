// One scenario through the simulator. Cost follows the pipeline, not the cluster: one rank of each stage is
// played, and where micro-batches only repeat, two short steps are played and the rest is extrapolated.
#pragma once

#include "sim/bounds/layout_bound.hpp"
#include "sim/engine/critical_path.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/held_tensors.hpp"

namespace meshplan {

struct StepTime {
  Seconds step;
  TimeParts parts;  // These are from the stage that idles least.
  std::vector<TimeParts> stages;
};

struct StageMemory {
  std::vector<MemoryParts> during;  // It holds at most this during each action.
  std::size_t peak = 0;             // This is the action in which it holds most.
  std::vector<HeldTensors> at_peak;
};

// A step with everything that ran in it. A measured one has neither memory nor a critical path.
struct Recording {
  Count micro_batches = 0;
  StepProgram program;
  Timeline timeline;
  std::vector<StageMemory> memory;
  std::vector<PathPiece> critical_path;
};

class Simulation {
 public:
  // The scenario must have passed check().
  Simulation(const Scenario& scenario, ByteRate network_rate);
  Simulation(const Scenario& scenario, const std::shared_ptr<const LayoutBound>& blocks);
  Simulation(const Simulation&) = delete;  // Its costs point into it.
  Simulation& operator=(const Simulation&) = delete;

  // These leave out what a replay of the allocator finds, which takes longer than they do.
  [[nodiscard]] std::vector<MemoryUse> stage_memory() const;
  [[nodiscard]] MemoryUse least_memory() const { return fullest_of(stage_memory()); }

  // One stage's use with the waste of the scenario's allocator, or of another.
  [[nodiscard]] MemoryUse with_waste(MemoryUse use, std::optional<Allocator> other = {}) const;
  [[nodiscard]] MemoryUse memory() const { return with_waste(least_memory()); }

  // Adds what is cached while there is room, which takes a second replay, to a use that has its waste.
  [[nodiscard]] MemoryUse with_cache(MemoryUse use) const;

  [[nodiscard]] StepTime time() const;

  // It counts the actions, since the simulator's own time follows their number.
  [[nodiscard]] Count size() const;

  [[nodiscard]] Recording record(Count micro_batches) const;

 private:
  Simulation(Scenario scenario, std::shared_ptr<const LayoutBound> blocks, Count periods);

  [[nodiscard]] Bytes waste(const MemoryUse& use, Allocator kind, Bytes room) const;
  [[nodiscard]] Timeline play(const StepProgram& program, Detail detail = Detail::totals) const;
  [[nodiscard]] Timeline extrapolate() const;
  [[nodiscard]] TimeParts rollout_time() const;
  [[nodiscard]] bool extrapolates() const { return programs_.size() > 1; }

  Scenario scenario_;
  std::shared_ptr<const LayoutBound> blocks_;
  StepCosts costs_{scenario_, blocks_->network_rate()};
  Count periods_;                      // The shorter program has this many.
  std::vector<StepProgram> programs_;  // It is the whole step, or two that differ by one period.
  double further_periods_ = 0;         // Extrapolating adds this many.
};

}  // namespace meshplan
