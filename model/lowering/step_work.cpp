#include "model/lowering/step_work.hpp"

#include <algorithm>

namespace meshplan {

Overhead gradient_copy(const StateRules& rules, GradientWrite write, const ParameterShard& shard) {
  const Storage& storage = rules.storage();
  switch (write) {
    // Adding reads the new gradient, and reads and writes the held one.
    case GradientWrite::added: return {shard.trainable * (storage.gradient + 2 * storage.accumulated)};
    case GradientWrite::fresh: return {shard.trainable * (storage.gradient + storage.reduced)};
    case GradientWrite::in_place: break;
  }
  return {};
}

Overhead staging_copy(const StateRules& rules, const ParameterShard& shard) {
  constexpr double kPasses = 4;  // The gradients are read and written on the way in, and on the way out.
  return {kPasses * shard.trainable * rules.storage().reduced};
}

Overhead compression(const StateRules& rules, const ParameterShard& shard) {
  // Adding the kept error, encoding, keeping the new error and decoding are each assumed to read and write
  // once.
  constexpr double kPasses = 8;
  return {kPasses * shard.trainable * rules.storage().reduced};
}

CommSequence gather_comms(const StateRules& rules, ParameterGroup group, const ParameterShard& shard) {
  const Workload& workload = rules.workload();
  CommSequence comms;
  if (workload.offload() == Offload::all) {
    comms.add({Collective::send, Axis::to_device, rules.weight_bytes(shard) / rules.ranks(group)});
  }
  if (rules.sharding().optimizer && rules.ranks(group) > 1) {
    const ParameterShard sent =
        rules.sharding().weights ? shard : ParameterShard{shard.trainable, {}, shard.matrices};
    comms.add({Collective::all_gather, data_axis(group), rules.gathered_bytes(sent)});
  }
  return comms;
}

CommSequence reduce_comms(const StateRules& rules, ParameterGroup group, const ParameterShard& shard) {
  const Workload& workload = rules.workload();
  const double mine = rules.owned(group, shard.trainable);
  const Bytes reduced = rules.storage().reduced;
  CommSequence comms;
  const Relaxations& relaxed = workload.recipe.relaxed;
  // Averaging every few steps is spread over them.
  const Bytes sent = shard.trainable * reduced / (relaxed.compression * real(relaxed.local_steps));
  if (relaxed.parameter_servers > 0) {
    // Gradients go out and weights come back. A server has one rank's link, which its workers share.
    const double sharing = std::max(1.0, rules.ranks(group) / real(relaxed.parameter_servers));
    const Bytes pulled = shard.trainable * rules.storage().weight;
    comms.add({Collective::send, data_axis(group), sharing * (sent + pulled)});
  } else if (rules.ranks(group) > 1) {
    const bool scatters = rules.sharding().optimizer && !workload.stack.reduces_whole;
    const Collective sum = scatters ? Collective::reduce_scatter : Collective::all_reduce;
    comms.add({sum, data_axis(group), sent});
  }
  if (group == ParameterGroup::dense && workload.mesh().size(Axis::replica) > 1) {
    comms.add({Collective::all_reduce, Axis::replica, mine * reduced});
  }
  if (workload.offload() != Offload::none) {
    comms.add({Collective::send, Axis::to_host, mine * rules.host_gradient()});
  }
  return comms;
}

CommSequence tie_comms(const StateRules& rules, ParameterGroup group, const ParameterShard& shard) {
  return CommSequence().add(
      {Collective::all_reduce, Axis::tied, rules.owned(group, shard.trainable) * rules.storage().reduced});
}

CommSequence upload_comms(const StateRules& rules, const Update& update) {
  if (rules.workload().offload() != Offload::optimizer) return {};
  return CommSequence().add({Collective::send, Axis::to_device, update.elements * rules.storage().weight});
}

CommSequence send_comms(const Workload& workload, Pass pass, Direction direction) {
  const Layout& layout = workload.layout;
  const Axis axis = direction == Direction::next ? Axis::next_stage : Axis::previous_stage;
  const Bytes bytes = stream_bytes(workload, pass);
  if (!workload.stack.scatters_messages || layout.tp == 1 || layout.sequence_parallel) {
    return CommSequence().add({Collective::send, axis, bytes});
  }
  return CommSequence()
      .add({Collective::send, axis, bytes / real(layout.tp)})
      .add({Collective::all_gather, Axis::tensor, bytes});
}

}  // namespace meshplan
