#include "sim/bounds/transfer_costs.hpp"

#include "model/lowering/buckets.hpp"
#include "sim/cost/kernels.hpp"

namespace meshplan {
namespace {

template <class CommsOf>
Traffic price(const TransferCosts& pricer, const ParameterShards& shards, CommsOf comms_of, bool frozen_too) {
  Traffic traffic;
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    const ParameterShard& shard = shards[group];
    if (shard.trainable == 0 && !(frozen_too && shard.frozen > Bytes())) continue;
    for (const CommOp& comm : comms_of(pricer.scenario.workload, pricer.rules, group, shard)) {
      const CommCost cost = pricer.interconnect.cost(comm);
      traffic.queued[comm.axis] += cost.duration;
      // A bucket's all-reduce may take another algorithm, which can load a link half as much.
      traffic.busy += cost.busy * (comm.collective == Collective::all_reduce ? 0.5 : 1);
      traffic.drag += cost.duration * cost.drag;
    }
  }
  return traffic;
}

}  // namespace

TransferCosts::TransferCosts(const Scenario& priced, ByteRate network_rate)
    : scenario(priced),
      rules(priced.workload),
      interconnect(*priced.cluster, priced.workload.mesh(), network_rate) {}

Traffic TransferCosts::gather(const ParameterShards& shards) const {
  return price(*this, shards, gather_comms, rules.sharding().weights);
}

Traffic TransferCosts::reduce(const ParameterShards& shards) const {
  return price(*this, shards, reduce_comms, false);
}

Seconds TransferCosts::copy(Bytes traffic) const {
  return kernel_time(Pointwise{traffic, 0}, scenario.cluster->node.gpu);
}

Seconds TransferCosts::update(const ParameterShards& shards) const {
  const Update step = rules.update(shards);
  const Seconds time = update_time(step, *scenario.cluster);
  if (scenario.workload.layout.offload != Offload::optimizer) return time;
  return time + interconnect.cost({Collective::send, Axis::to_device, step.elements * rules.storage().weight})
                    .duration;
}

Seconds TransferCosts::gradient_overhead(const ParameterShards& shards) const {
  const double trainable = shards.total().trainable;
  switch (rules.gradient_write(false)) {
    case GradientWrite::added: return copy(rules.add_traffic(trainable));
    case GradientWrite::fresh: return copy(trainable * (rules.storage().gradient + rules.storage().reduced));
    case GradientWrite::in_place: break;
  }
  return {};
}

}  // namespace meshplan
