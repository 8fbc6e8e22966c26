#include "sim/engine/step_costs.hpp"

#include "sim/cost/kernels.hpp"

namespace meshplan {
namespace {

// A bucket's all-reduce may take another algorithm than the sum of all buckets would, and a tree loads a link
// half as much as a ring.
constexpr double kLeastAllReduceLoad = 0.5;

template <class CommsOf>
Traffic traffic_of(const StepCosts& costs, const ParameterShards& shards, CommsOf comms_of, bool frozen_too) {
  Traffic traffic;
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    const ParameterShard& shard = shards[group];
    if (shard.trainable == 0 && !(frozen_too && shard.frozen > Bytes())) continue;
    for (const CommOp& comm : comms_of(costs.rules, group, shard)) {
      const CommCost cost = costs.interconnect.cost(comm);
      traffic.queued[comm.axis] += cost.duration;
      traffic.busy += cost.busy * (comm.collective == Collective::all_reduce ? kLeastAllReduceLoad : 1);
      traffic.drag += cost.duration * cost.drag;
    }
  }
  return traffic;
}

}  // namespace

StepCosts::StepCosts(const Scenario& priced, ByteRate network_rate)
    : scenario(priced),
      rules(priced.workload),
      interconnect(*priced.cluster, priced.workload.mesh(), network_rate),
      byte_time_(kernel_time(Pointwise{kByte, 0}, priced.cluster->node.gpu)) {}

Seconds StepCosts::duration(const Update& update) const { return update_time(update, *scenario.cluster); }

Seconds StepCosts::duration(const CommSequence& comms) const {
  Seconds time;
  for (const CommOp& comm : comms) time += interconnect.cost(comm).duration;
  return time;
}

Seconds StepCosts::gradient_norm() const {
  return interconnect.cost({Collective::all_reduce, Axis::world, kFp32}).duration;
}

Traffic StepCosts::gather(const ParameterShards& shards) const {
  return traffic_of(*this, shards, gather_comms, rules.sharding().weights);
}

Traffic StepCosts::reduce(const ParameterShards& shards) const {
  return traffic_of(*this, shards, reduce_comms, false);
}

Seconds StepCosts::update(const ParameterShards& shards) const {
  const Update step = rules.update(shards);
  return duration(step) + duration(upload_comms(rules, step));
}

}  // namespace meshplan
