// What the transfers of a model's state take, for the bounds. The cost of a collective is concave in its
// size, so one over many blocks is no dearer than their buckets together.
#pragma once

#include <algorithm>

#include "model/lowering/state.hpp"
#include "sim/cost/collectives.hpp"
#include "sim/cost/scenario.hpp"

namespace meshplan {

struct Traffic {
  EnumMap<Axis, Seconds> queued;
  EnumMap<Link, Seconds> busy;
  Seconds drag;  // that compute loses

  [[nodiscard]] Seconds longest() const { return std::ranges::max(queued.values); }
  friend Traffic operator+(const Traffic& a, const Traffic& b) {
    return {a.queued + b.queued, a.busy + b.busy, a.drag + b.drag};
  }
};

class TransferCosts {
 public:
  TransferCosts(const Scenario& priced, ByteRate network_rate);

  [[nodiscard]] Traffic gather(const ParameterShards& shards) const;
  [[nodiscard]] Traffic reduce(const ParameterShards& shards) const;
  [[nodiscard]] Seconds copy(Bytes traffic) const;

  // With any upload of the new weights.
  [[nodiscard]] Seconds update(const ParameterShards& shards) const;

  // Device time outside the blocks in a backward after the first: gradients added up, or copied to be
  // reduced.
  [[nodiscard]] Seconds gradient_overhead(const ParameterShards& shards) const;
  [[nodiscard]] bool first_backward_has_overhead() const {
    return rules.gradient_write(true) == rules.gradient_write(false);
  }

  const Scenario& scenario;
  StateRules rules;
  Interconnect interconnect;
};

}  // namespace meshplan
