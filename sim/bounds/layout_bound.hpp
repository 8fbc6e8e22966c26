// Lower bounds on what the simulator will say, found without lowering. They order the search and let it stop.
#pragma once

#include "model/lowering/stages.hpp"
#include "sim/engine/block_costs.hpp"
#include "sim/engine/ledger.hpp"
#include "sim/engine/step_costs.hpp"

namespace meshplan {

struct Bound {
  Seconds step;
  MemoryUse memory;
};

// Sums over some blocks.
struct BlockTotals {
  EnumMap<Pass, Seconds> time;
  EnumMap<Pass, Seconds> host;
  Seconds weights_time;  // The weights' gradients take these parts of backward.
  Seconds weights_host;
  Seconds compute;
  EnumMap<Link, Seconds> busy;
  Bytes kept;
  ParameterShards shards;

  void add(const BlockTotals& other, double times);
};

class LayoutBound {
 public:
  // `work` is work_of() the scenario, where that is at hand.
  LayoutBound(const Scenario& scenario, ByteRate network_rate,
              std::shared_ptr<const ModelWork> work = nullptr);

  [[nodiscard]] const ModelWork& work() const { return *work_; }
  [[nodiscard]] const ModelCosts& costs() const { return costs_; }
  [[nodiscard]] ByteRate network_rate() const { return network_rate_; }
  [[nodiscard]] const BlockTotals& whole() const { return whole_; }
  [[nodiscard]] BlockTotals totals(std::span<const Chunk> chunks) const;
  [[nodiscard]] BlockTotals totals(Chunk chunk) const { return totals({&chunk, 1}); }

  // It is in closed form.
  [[nodiscard]] Bound bound(const Scenario& scenario) const;

  // Whether launching a micro-batch takes the host nearly as long as running it takes the device.
  [[nodiscard]] bool is_near_launch_bound(const Stack& stack) const;

 private:
  struct Run {
    int end = 0;
    BlockTotals each;
  };

  // Calls `visit(totals, count)` for each run of equal blocks in a chunk.
  void for_each_run(Chunk chunk, auto visit) const;

  ByteRate network_rate_;
  std::shared_ptr<const ModelWork> work_;
  ModelCosts costs_;
  std::vector<Run> runs_;  // Equal blocks in a row are one run.
  BlockTotals whole_;
};

// A closer bound on a pipeline's step, from playing whole passes and their messages. It is zero without one.
Seconds pipeline_bound(const Scenario& scenario, const LayoutBound& blocks);

}  // namespace meshplan
