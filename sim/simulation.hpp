// One scenario through the simulator. Cost follows the pipeline, not the cluster: one rank of each stage is
// played, and where micro-batches only repeat, two short steps are played and the rest is extrapolated.
#pragma once

#include "sim/bounds/layout_bound.hpp"
#include "sim/engine/engine.hpp"

namespace meshplan {

struct StepTime {
  Seconds step;
  TimeParts parts;  // of the stage that idles least
  std::vector<TimeParts> stages;
};

// A step with everything that ran in it.
struct Recording {
  Count micro_batches = 0;
  StepProgram program;
  Timeline timeline;
  std::vector<std::vector<MemoryParts>> memory;  // for each stage, after each action
};

class Simulation {
 public:
  // The scenario must have passed check().
  Simulation(const Scenario& scenario, ByteRate network_rate);
  Simulation(const Scenario& scenario, const std::shared_ptr<const LayoutBound>& blocks);

  [[nodiscard]] std::vector<MemoryUse> stage_memory() const;
  [[nodiscard]] MemoryUse memory() const;  // of the fullest
  [[nodiscard]] StepTime time() const;

  // In actions, which is what its time is proportional to.
  [[nodiscard]] Count size() const;

  [[nodiscard]] Recording record(Count micro_batches) const;

 private:
  Simulation(Scenario scenario, std::shared_ptr<const LayoutBound> blocks, Count periods);

  [[nodiscard]] Timeline play(const StepProgram& program) const;
  [[nodiscard]] Timeline extrapolate() const;
  [[nodiscard]] bool extrapolates() const { return programs_.size() > 1; }

  Scenario scenario_;
  Interconnect interconnect_;
  std::shared_ptr<const LayoutBound> blocks_;
  Count periods_;                      // of the shorter program
  std::vector<StepProgram> programs_;  // the whole step, or two that differ by one period
  double further_periods_ = 0;         // beyond the longer of the two
};

}  // namespace meshplan
