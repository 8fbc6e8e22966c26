#include "model/ops/block_work.hpp"

#include <algorithm>

#include <numeric>
#include "model/ops/parts.hpp"
#include "model/ops/recompute.hpp"

namespace meshplan {
namespace {

// A layer that saves nothing still has these alive: the embeddings, its input, the sum after its first
// branch, and the norm of that.
constexpr double kUnsavedStreams = 4;

MemoryPart part_of(const Operation& operation, MemoryPart otherwise) {
  return operation.kind == OperationKind::loss ? MemoryPart::logits : otherwise;
}

MemoryParts with_scratch(MemoryParts live, const Operation& operation, Bytes scratch) {
  live[part_of(operation, MemoryPart::temporaries)] += scratch;
  return live;
}

Bytes gradient_bytes(const Operation& operation, const Storage& storage) {
  Bytes bytes;
  for (const Parameter& parameter : operation.parameters) {
    if (!parameter.sparse) bytes += parameter.trained_elements() * storage.gradient;
  }
  return bytes;
}

MemoryParts backward_peak(const Operations& operations, const std::vector<RecomputeDecision>& decisions,
                          const OpContext& context, GradientWrite write) {
  MemoryParts live;
  live[MemoryPart::temporaries] = context.carried();
  MemoryParts peak = live;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    live[MemoryPart::activations] += decisions[i].restored * real(1 + operations[i].lingers);
    // An operation that has no backward peaks as it runs again.
    if (decisions[i].reruns && operations[i].backward.empty())
      peak = larger(peak, with_scratch(live, operations[i], operations[i].forward_scratch));
  }
  for (std::size_t i = operations.size(); i-- > 0;) {
    const Operation& operation = operations[i];
    const Bytes gradients = gradient_bytes(operation, context.storage);
    if (write == GradientWrite::fresh) live[MemoryPart::gradients] += gradients;
    const bool passing =
        write == GradientWrite::added || (write == GradientWrite::in_place && context.stack.placeholders);
    const Bytes scratch = operation.backward_scratch + (passing ? gradients : Bytes());
    peak = larger(peak, with_scratch(live, operation, scratch));
    live[part_of(operation, MemoryPart::activations)] -= decisions[i].kept + decisions[i].restored;
  }
  return peak;
}

// A weight's gradient is the product of its layer's input and its output's gradient. Autograd keeps the
// inputs by keeping the whole graph.
Bytes between_halves(const Operations& operations, const OpContext& context, Bytes activations) {
  const bool keeps_graph = context.stack.retains_graph;
  Bytes bytes = keeps_graph ? activations : Bytes();
  for (const Operation& operation : operations) {
    if (operation.kind != OperationKind::linear) continue;
    for (const StreamOp& op : operation.backward) {
      const auto* gemm = std::get_if<Gemm>(&op);
      if (gemm == nullptr || !gemm->of_weights) continue;
      bytes += (gemm->m + (keeps_graph ? 0 : gemm->n)) * gemm->k * gemm->batch * context.storage.activation;
    }
  }
  return bytes;
}

Footprint footprint_of(const Operations& operations, const std::vector<RecomputeDecision>& decisions,
                       const OpContext& context, Bytes checkpoint) {
  Footprint footprint;
  footprint.kept[MemoryPart::activations] = checkpoint;
  footprint.operations.reserve(operations.size() + 1);
  footprint.operations.push_back({.kept = checkpoint});
  for (std::size_t i = 0; i < operations.size(); ++i) {
    const Operation& operation = operations[i];
    footprint.operations.push_back({decisions[i].kept, decisions[i].restored, operation.forward_scratch,
                                    operation.backward_scratch, operation.tensor, operation.name,
                                    part_of(operation, MemoryPart::activations)});
    footprint.kept[part_of(operation, MemoryPart::activations)] += decisions[i].kept;
    const Bytes scratch = operation.forward_scratch + std::max(Bytes(), decisions[i].restored);
    footprint.forward_peak = larger(footprint.forward_peak, with_scratch(footprint.kept, operation, scratch));
    footprint.largest_gradient =
        std::max(footprint.largest_gradient, gradient_bytes(operation, context.storage));
  }
  footprint.between_halves = between_halves(operations, context, footprint.kept[MemoryPart::activations]);
  for (const GradientWrite write : all_of<GradientWrite>()) {
    footprint.backward_peak[write] = backward_peak(operations, decisions, context, write);
  }
  return footprint;
}

void add_parameters(BlockWork& work, const Operation& operation, const OpContext& context) {
  for (const Parameter& parameter : operation.parameters) {
    work.parameters.push_back(parameter);
    const double elements = parameter.elements();
    ParameterShard& shard = work.shards[parameter.group];
    if (parameter.tie == Tie::borrowed) {
      work.borrowed += parameter.trained_elements();
    } else if (parameter.sparse) {
      shard.tables += elements * context.storage.table;
      shard.table_state +=
          real(parameter.rows) * table_state(context.optimizer, context.storage, parameter.columns);
    } else if (context.is_frozen && context.storage.other_sharding == FrozenSharding::none) {
      shard.replicated += shard_of(parameter, context.storage).frozen;
    } else {
      shard += shard_of(parameter, context.storage);
    }
  }
}

// A phase that only infers holds one projection's result while the next of the same input runs. An activation
// has freed its first input by the time that it writes its result.
void hold_unsaved(Operations& operations) {
  for (std::size_t i = 1; i < operations.size(); ++i) {
    Operation& operation = operations[i];
    if (operation.kind == OperationKind::linear && operations[i - 1].kind == OperationKind::linear)
      operation.forward_scratch += operations[i - 1].output;
    if (operation.kind == OperationKind::other)
      operation.forward_scratch = std::max(Bytes(), operation.forward_scratch - operation.saved);
  }
}

// No backward reads the result of a layer's last product, so a compiler neither keeps it nor makes it again.
void skip_unread_result(const Operations& operations, Recompute policy,
                        std::vector<RecomputeDecision>& decisions) {
  for (std::size_t i = operations.size(); i-- > 0;) {
    if (operations[i].kind != OperationKind::linear) continue;
    decisions[i].reruns = false;
    if (policy == Recompute::selective) decisions[i] = {{}, operations[i].saved, false};
    return;
  }
}

// A checkpoint leaves during its layer's forward, and the next one comes back during its backward.
void copy_beside(StreamOps& ops, Axis axis, Bytes bytes) {
  prepend(ops, {CommOp{Collective::send, axis, bytes}});
  ops.emplace_back(Join{});
}

BlockWork work_of(const Block& block, const OpContext& context, PhaseKind phase, bool is_layer) {
  Operations operations;
  constexpr std::size_t kUsualOperations = 24;
  operations.reserve(kUsualOperations);
  for (const Part& part : block.parts) {
    std::visit([&](const auto& each) { add_part(operations, context, each); }, part);
  }
  if (is_layer && phase == PhaseKind::infer) hold_unsaved(operations);
  const bool in_tower = Architecture::is_in_tower(block);
  // A frozen tower has nothing before it that needs a gradient, and a tower runs only on samples that have
  // its input.
  const bool has_backward = phase == PhaseKind::train && !(in_tower && context.freeze_vision);
  for (Operation& operation : operations) {
    if (in_tower && context.sequences == 0) {
      operation = {.kind = operation.kind, .parameters = std::move(operation.parameters)};
      leave_unused(operation, context);
    } else if (!has_backward) {
      drop_backward(operation);
    }
  }
  const bool may_recompute = is_layer && has_backward && block.can_recompute();
  const Recompute policy = may_recompute ? context.layout.recompute : Recompute::none;
  std::vector<RecomputeDecision> decisions = recompute_decisions(
      operations, policy, may_recompute ? context.stack.recompute_modules : EnumMap<Submodule, bool>(),
      context.stack.keeps_every_product);
  if (context.stack.whole_graph) skip_unread_result(operations, policy, decisions);
  BlockWork work;
  // A search builds and keeps thousands of these, so each list gets just the room that it needs.
  const auto count = [&](auto Operation::* list) {
    return std::transform_reduce(operations.begin(), operations.end(), std::size_t{0}, std::plus(),
                                 [&](const Operation& each) { return (each.*list).size(); });
  };
  work.parameters.reserve(count(&Operation::parameters));
  // An offloaded checkpoint adds the start of its copy, and the wait for it.
  work.forward.reserve(count(&Operation::forward) + 2);
  work.backward.reserve(count(&Operation::backward) + 2);
  if (policy == Recompute::full) work.recompute.reserve(count(&Operation::forward));
  for (std::size_t i = 0; i < operations.size(); ++i) {
    add_parameters(work, operations[i], context);
    append(work.forward, operations[i].forward);
    if (decisions[i].reruns) append(work.recompute, operations[i].forward);
    append(work.backward, operations[operations.size() - 1 - i].backward);
  }
  const bool checkpoints = traits_of(policy).checkpoints_layers;
  const Bytes checkpoint = checkpoints ? context.carried() : Bytes();
  // A norm of one kernel saves only its input, which is the checkpoint itself.
  if (context.streams == 1 && decisions.front().restored == checkpoint) decisions.front().restored = {};
  const bool offloads = checkpoints && context.stack.offload_activations;
  if (offloads) {
    decisions.front().restored += checkpoint;
    copy_beside(work.forward, Axis::to_host, checkpoint);
    copy_beside(work.backward, Axis::to_device, checkpoint);
  }
  work.footprint = footprint_of(operations, decisions, context, offloads ? Bytes() : checkpoint);
  if (is_layer && phase == PhaseKind::infer)
    work.footprint.forward_peak[MemoryPart::temporaries] += kUnsavedStreams * context.carried();
  return work;
}

// Gives each layer that is not recomputed a kind of its own.
void spare_layers(ModelWork& work, OpContext context) {
  const PhaseWork& phase = work.trained();
  const Architecture& model = *context.model;
  context.layout.recompute = Recompute::none;
  std::vector<int> spared(model.kinds.size(), -1);
  for (const int index : context.spared_blocks) {
    const int kind = model.blocks[index];
    if (spared[kind] < 0) {
      const Block& block = model.kinds[kind];
      spared[kind] = static_cast<int>(work.kinds.size());
      work.kinds.push_back(
          work_of(block, block.stream ? context.on(*block.stream) : context, phase.phase.kind, true));
    }
    work.blocks[phase.first + index] = spared[kind];
  }
}

ModelWork work_of_batch(const Task& task, const BlockInputs& inputs) {
  ModelWork work;
  for (const Phase& phase : task.phases) {
    const OpContext tokens(inputs, task.modules[phase.module], phase);
    const Architecture& model = *tokens.model;
    const auto first_kind = static_cast<int>(work.kinds.size());
    for (int kind = 0; kind < std::ssize(model.kinds); ++kind) {
      const bool is_layer = kind != model.blocks.front() && kind != model.blocks.back();
      const Block& block = model.kinds[kind];
      work.kinds.push_back(
          work_of(block, block.stream ? tokens.on(*block.stream) : tokens, phase.kind, is_layer));
    }
    const auto first = static_cast<int>(work.blocks.size());
    for (const int kind : model.blocks) work.blocks.push_back(first_kind + kind);
    for (PhaseWork& earlier : work.phases) {
      if (earlier.phase.module != phase.module) continue;
      earlier.to_weights = first - earlier.first;
      for (int block = earlier.first; block < earlier.end; ++block)
        work.kinds[work.blocks[block]].shards = {};
    }
    work.phases.push_back({phase, first, static_cast<int>(work.blocks.size())});
  }
  const Phase& last = task.phases.back();
  if (!inputs.spared_blocks.empty()) spare_layers(work, {inputs, task.modules[last.module], last});
  return work;
}

void add_evaluation(ModelWork& work, Task task, BlockInputs inputs) {
  inputs.batch = inputs.evaluated.value_or(inputs.batch);
  for (Phase& phase : task.phases) phase.kind = PhaseKind::infer;
  const ModelWork evaluation = work_of_batch(task, inputs);
  for (std::size_t kind = 0; kind < work.kinds.size(); ++kind)
    work.kinds[kind].footprint.evaluation_peak = evaluation.kinds[kind].footprint.forward_peak;
}

}  // namespace

ParameterShard shard_of(const Parameter& parameter, const Storage& storage) {
  const double matrices = parameter.in_layer ? parameter.elements() : 0;
  if (parameter.trainable) return {.trainable = parameter.trained_elements(), .matrices = matrices};
  return {.frozen = parameter.elements() * (parameter.quantised ? storage.quantised : storage.frozen),
          .matrices = matrices};
}

ParameterShards ModelWork::shards() const {
  ParameterShards all;
  for (const int kind : blocks) all += kinds[kind].shards;
  return all;
}

ModelWork work_of(const Task& task, const BlockInputs& inputs) {
  ModelWork work = work_of_batch(task, inputs);
  const BatchLengths& mean = inputs.batch.lengths;
  if (inputs.worst.sequence != mean.sequence || inputs.worst.row != mean.row) {
    BlockInputs worst = inputs;
    worst.batch.lengths = inputs.worst;
    const ModelWork fullest = work_of_batch(task, worst);
    for (std::size_t kind = 0; kind < work.kinds.size(); ++kind)
      work.kinds[kind].footprint = fullest.kinds[kind].footprint;
  }
  if (inputs.evaluated) add_evaluation(work, task, inputs);
  return work;
}

Bytes stream_bytes(const Workload& workload, Pass pass) {
  Bytes bytes;
  for (const Phase& phase : workload.task->phases) {
    if (pass == Pass::backward && phase.kind != PhaseKind::train) continue;
    const OpContext context(BlockInputs(workload), workload.task->modules[phase.module], phase);
    bytes += context.carried();
  }
  return bytes;
}

Flops useful_flops(const StreamOps& ops) {
  // Backward has two useful products for each of forward, and also makes the scores again.
  constexpr double kUsefulInBackward =
      2.0 * FlashAttention::kForwardProducts / FlashAttention::kBackwardProducts;
  Flops flops;
  for (const StreamOp& op : ops) {
    if (const auto* gemm = std::get_if<Gemm>(&op)) flops += gemm->flops();
    if (const auto* flash = std::get_if<FlashAttention>(&op))
      flops += flash->flops() * (flash->backward ? kUsefulInBackward : 1);
  }
  return flops;
}

}  // namespace meshplan
