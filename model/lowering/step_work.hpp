// What a step does around its blocks' passes: the framework's own work, and the transfers of state and of
// activations. Each is stated here alone. Lowering puts them in order, and the search's bounds add them up.
#pragma once

#include "model/lowering/state.hpp"

namespace meshplan {

// The framework's own work: copies on the device, and hooks and bookkeeping on the host.
struct Overhead {
  Bytes traffic;
  Seconds host;
  bool synchronises = false;  // The host first waits for the device.
};

inline Overhead step_overhead(const Stack& stack) { return {.host = stack.step_overhead}; }
inline Overhead micro_batch_overhead(const Stack& stack) { return {.host = stack.micro_batch_overhead}; }

// Before either pass of a block, the host runs a hook for each parameter tensor.
inline Overhead hooks(const Stack& stack, const BlockWork& block) {
  return {.host = real(std::ssize(block.parameters)) * stack.hook};
}

// Gathered weights may be read out of the collective's buffer and written to their own.
inline Overhead copy_out(const StateRules& rules, const ParameterShard& shard) {
  return {rules.workload().stack.copies_out ? 2 * rules.gathered_bytes(shard) : Bytes()};
}

// What follows a backward that writes its gradients in this way: adding them to those held, or copying them
// into the buffer that is reduced.
Overhead gradient_copy(const StateRules& rules, GradientWrite write, const ParameterShard& shard);

// Before whole gradients are reduced, they may go through a staging buffer, or be compressed.
Overhead staging_copy(const StateRules& rules, const ParameterShard& shard);
Overhead compression(const StateRules& rules, const ParameterShard& shard);

// What the parameters of one group send when they are gathered, when their gradients are reduced, and when
// the first and the last stage sum the gradients of a table that both hold.
CommSequence gather_comms(const StateRules& rules, ParameterGroup group, const ParameterShard& shard);
CommSequence reduce_comms(const StateRules& rules, ParameterGroup group, const ParameterShard& shard);
CommSequence tie_comms(const StateRules& rules, ParameterGroup group, const ParameterShard& shard);

// Weights that the host has updated go back to the device, unless they live on the host.
CommSequence upload_comms(const StateRules& rules, const Update& update);

// What one stage sends to another for a micro-batch.
CommSequence send_comms(const Workload& workload, Pass pass, Direction direction);

}  // namespace meshplan
