#include "model/ops/block_work.hpp"

#include <algorithm>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// What a policy does with one operation.
struct RecomputeDecision {
  Bytes kept;      // from forward to backward
  Bytes restored;  // by rerunning, and live until the operation's backward
  bool reruns = false;
};

std::vector<RecomputeDecision> recompute_decisions(const Operations& operations, Recompute policy) {
  std::vector<RecomputeDecision> decisions;
  decisions.reserve(operations.size());
  bool keep_product = false;
  for (const Operation& operation : operations) {
    const bool is_attention = operation.kind == OperationKind::attention;
    const bool is_linear = operation.kind == OperationKind::linear;
    if (is_linear) keep_product = !keep_product;
    if (policy == Recompute::none || (policy == Recompute::attention && !is_attention)) {
      decisions.push_back({operation.saved, {}, false});
    } else if (policy == Recompute::attention) {
      decisions.push_back({operation.saved - operation.inner, operation.inner, true});
    } else if (policy == Recompute::selective &&
               ((is_linear && keep_product) || (is_attention && operation.inner == Bytes()))) {
      // PyTorch's policy keeps the outputs of flash attention and of every other matrix product.
      // What is kept is the very tensor that the rerun goes on to save.
      decisions.push_back({operation.output, operation.saved - operation.output, false});
    } else {
      decisions.push_back({{}, operation.saved, true});
    }
  }
  return decisions;
}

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
    if (parameter.trainable && !parameter.sparse) bytes += parameter.elements() * storage.gradient;
  }
  return bytes;
}

MemoryParts backward_peak(const Operations& operations, const std::vector<RecomputeDecision>& decisions,
                          const OpContext& context, GradientWrite write) {
  MemoryParts live;
  live[MemoryPart::temporaries] = context.stream_elements() * context.storage.residual;
  for (const RecomputeDecision& decision : decisions) live[MemoryPart::activations] += decision.restored;
  MemoryParts peak = live;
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

Footprint footprint_of(const Operations& operations, const std::vector<RecomputeDecision>& decisions,
                       const OpContext& context, Bytes checkpoint) {
  Footprint footprint;
  footprint.kept[MemoryPart::activations] = checkpoint;
  for (std::size_t i = 0; i < operations.size(); ++i) {
    const Operation& operation = operations[i];
    footprint.kept[part_of(operation, MemoryPart::activations)] += decisions[i].kept;
    const Bytes scratch = operation.forward_scratch + std::max(Bytes(), decisions[i].restored);
    footprint.forward_peak = larger(footprint.forward_peak, with_scratch(footprint.kept, operation, scratch));
  }
  for (const GradientWrite write : all_of<GradientWrite>()) {
    footprint.backward_peak[write] = backward_peak(operations, decisions, context, write);
  }
  return footprint;
}

void add_parameters(BlockWork& work, const Operation& operation, const OpContext& context, bool is_layer) {
  for (const Parameter& parameter : operation.parameters) {
    work.parameters.push_back(parameter);
    const double elements = parameter.elements();
    ParameterShard& shard = work.shards[parameter.group];
    if (parameter.tie == Tie::borrowed) {
      work.borrowed += parameter.trainable ? elements : 0;
    } else if (parameter.sparse) {
      shard.tables += elements * context.storage.table;
      shard.table_state +=
          real(parameter.rows) * table_state(context.optimizer, context.storage, parameter.columns);
    } else {
      shard += shard_of(parameter, context.storage);
    }
    if (is_layer && parameter.role == Role::matrix && context.storage.caches_fp8) shard.fp8 += elements;
  }
}

// A tower runs only where there are images, and a frozen one has nothing before it that needs a gradient.
void trim_tower(Operations& operations, const OpContext& context) {
  for (Operation& operation : operations) {
    if (context.batch.images == 0) operation.forward.clear();
    if (context.batch.images > 0 && !context.freeze_vision) continue;
    operation.forward_scratch =
        context.batch.images > 0 ? operation.forward_scratch + operation.saved : Bytes();
    operation.backward.clear();
    operation.saved = operation.inner = operation.output = operation.backward_scratch = {};
  }
}

BlockWork work_of(const Block& block, const OpContext& context, bool is_layer) {
  Operations operations;
  operations.reserve(24);
  for (const Part& part : block.parts) {
    std::visit([&](const auto& each) { add_part(operations, context, each); }, part);
  }
  const bool in_tower = Architecture::is_in_tower(block);
  if (in_tower) trim_tower(operations, context);
  const bool has_backward = !in_tower || !context.freeze_vision;
  const Recompute policy = is_layer && has_backward ? context.layout.recompute : Recompute::none;
  std::vector<RecomputeDecision> decisions = recompute_decisions(operations, policy);
  BlockWork work;
  work.parameters.reserve(2 * operations.size());
  work.forward.reserve(3 * operations.size());
  work.backward.reserve(4 * operations.size());
  for (std::size_t i = 0; i < operations.size(); ++i) {
    add_parameters(work, operations[i], context, is_layer);
    append(work.forward, operations[i].forward);
    if (decisions[i].reruns) append(work.recompute, operations[i].forward);
    append(work.backward, operations[operations.size() - 1 - i].backward);
  }
  const bool checkpoints = traits_of(policy).checkpoints_layers;
  const Bytes checkpoint = checkpoints ? context.stream_elements() * context.storage.residual : Bytes();
  // A norm of one kernel saves only its input, which is the checkpoint itself.
  if (decisions.front().restored == checkpoint) decisions.front().restored = {};
  work.footprint = footprint_of(operations, decisions, context, checkpoint);
  return work;
}

}  // namespace

ParameterShard shard_of(const Parameter& parameter, const Storage& storage) {
  if (parameter.trainable) return {.trainable = parameter.elements()};
  return {.frozen = parameter.elements() * (parameter.quantised ? storage.quantised : storage.frozen)};
}

ModelWork work_of(const Task& task, const BlockInputs& inputs) {
  const OpContext tokens(inputs, task.modules.front(), task.phases.back());
  const Architecture& model = *tokens.model;
  ModelWork work;
  for (int kind = 0; kind < std::ssize(model.kinds); ++kind) {
    const bool is_layer = kind != model.blocks.front() && kind != model.blocks.back();
    const Block& block = model.kinds[kind];
    work.push_back(work_of(block, block.stream ? tokens.on(*block.stream) : tokens, is_layer));
  }
  return work;
}

Bytes stream_bytes(const Workload& workload) {
  const OpContext context(BlockInputs(workload), workload.task->modules.front(),
                          workload.task->phases.back());
  return context.stream_elements() * context.storage.residual;
}

Flops useful_flops(const StreamOps& steps) {
  Flops flops;
  for (const StreamOp& step : steps) {
    if (const auto* gemm = std::get_if<Gemm>(&step)) flops += gemm->flops();
    if (const auto* flash = std::get_if<FlashAttention>(&step))
      flops += flash->flops() * (flash->backward ? 0.8 : 1);
  }
  return flops;
}

}  // namespace meshplan
