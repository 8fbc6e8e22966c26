// What the work of model/lowering/step_work.hpp takes on a cluster. The engine prices each action with this,
// and the bounds price the same work summed over many blocks.
#pragma once

#include <algorithm>

#include "model/lowering/step_work.hpp"
#include "sim/cost/collectives.hpp"
#include "sim/cost/scenario.hpp"

namespace meshplan {

// The least that some transfers take.
struct Traffic {
  EnumMap<Axis, Seconds> queued;
  EnumMap<Link, Seconds> busy;
  Seconds drag;  // Compute that overlaps them loses this.

  [[nodiscard]] Seconds longest() const { return std::ranges::max(queued.values); }
  friend Traffic operator+(const Traffic& a, const Traffic& b) {
    return {a.queued + b.queued, a.busy + b.busy, a.drag + b.drag};
  }
  friend Traffic operator*(const Traffic& a, double k) { return {a.queued * k, a.busy * k, a.drag * k}; }
};

class StepCosts {
 public:
  StepCosts(const Scenario& priced, ByteRate network_rate);

  [[nodiscard]] Seconds on_host(const Overhead& overhead) const {
    return overhead.host * scenario.cluster->node.host_slowdown;
  }
  [[nodiscard]] Seconds on_device(const Overhead& overhead) const {
    return byte_time_ * (overhead.traffic / kByte);
  }
  [[nodiscard]] Seconds duration(const Update& update) const;
  [[nodiscard]] Seconds duration(const CommSequence& comms) const;

  // The gradient norm is an all-reduce of one number over every rank.
  [[nodiscard]] Seconds gradient_norm() const;

  // The rest are sums for the bounds. The cost of a collective is concave in its size, so one over many
  // blocks is no dearer than their buckets together.
  [[nodiscard]] Traffic gather(const ParameterShards& shards) const;
  [[nodiscard]] Traffic reduce(const ParameterShards& shards) const;

  // It includes any upload of the new weights.
  [[nodiscard]] Seconds update(const ParameterShards& shards) const;

  // What follows each backward but the first, and whether it follows the first too.
  [[nodiscard]] Seconds gradient_copies(const ParameterShards& shards) const {
    return on_device(gradient_copy(rules, rules.gradient_write(false), shards.total()));
  }
  [[nodiscard]] bool first_backward_copies() const {
    return rules.gradient_write(true) == rules.gradient_write(false);
  }

  // Every step begins with the host's own work, and ends with the gradient norm and its slowest stage's
  // update.
  [[nodiscard]] Seconds step(Seconds passes, Seconds update) const {
    return on_host(step_overhead(scenario.workload.stack)) + passes + gradient_norm() + update;
  }

  const Scenario& scenario;
  StateRules rules;
  Interconnect interconnect;

 private:
  Seconds byte_time_;  // A copy takes this for each byte that it reads or writes.
};

}  // namespace meshplan
