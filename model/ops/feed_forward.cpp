// The dense MLP, and routed experts.
#include <algorithm>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// Where a network runs: on the whole stream, or as a stack of experts on the tokens routed to each.
struct Placement {
  double tokens = 0;
  Count shards = 1;
  Count experts = 0;
  std::optional<Count> width;  // of its input and output, where that is not the stream's
};

Operation activation(const OpContext& context, const Mlp& mlp, Bytes tensor, Count loops) {
  const auto row = [&](Pointwise forward, Pointwise backward, double saved, double scratch) {
    return Operation{.name = "activation",
                     .forward = {Pointwise{forward.traffic, forward.launches * loops}},
                     .backward = {Pointwise{backward.traffic, backward.launches * loops}},
                     .saved = saved * tensor,
                     .forward_scratch = tensor,
                     .backward_scratch = scratch * tensor / real(loops)};
  };
  const bool gated = mlp.kind == MlpKind::swiglu;
  if (mlp.activation == Activation::formula && !context.fused) {
    // Autocast runs a cube, and so all that follows it, in fp32.
    const double wide = context.storage.casts_weights && !gated ? kFp32 / context.storage.activation : 1;
    return row({18 * wide * tensor, 8}, {30 * wide * tensor, 12}, (gated ? 6 : 4) * wide, 3 * wide);
  }
  if (gated) {
    return context.fused && !context.stack.unfused[Fusion::gate]
               ? row({3 * tensor}, {5 * tensor}, 2, 3)
               : row({5 * tensor, 2}, {9 * tensor, 3}, 3, 3);
  }
  return row({2 * tensor}, {3 * tensor}, 1, 2);
}

void add_network(Operations& operations, const OpContext& context, const Mlp& mlp,
                 const Placement& placement) {
  // PEFT sees routed experts as parameters, not layers, and gives them no adapters.
  const auto adapted = [&](LoraTarget target) {
    return placement.experts == 0 && context.lora.targets[target];
  };
  const Count width = placement.width.value_or(context.hidden);
  Linear up{.inputs = width,
            .tokens = placement.tokens,
            .split = Split::rows,
            .input = placement.experts == 0 ? Input::normed : Input::unsaved,
            .bias = mlp.bias,
            .experts = placement.experts};
  Linear down = up;
  if (mlp.kind == MlpKind::swiglu) {
    up.projections.push_back({"gate", mlp.width, placement.shards, adapted(LoraTarget::gate)});
  }
  up.projections.push_back({"up", mlp.width, placement.shards, adapted(LoraTarget::up)});
  if (mlp.joint) {
    const bool either = adapted(LoraTarget::gate) || adapted(LoraTarget::up);
    up.projections = {{"gate_up", 2 * mlp.width, placement.shards, either, 2}};
  }
  down.projections = {{"down", width, placement.shards, adapted(LoraTarget::down)}};
  down.inputs = mlp.width;
  down.split = Split::columns;
  const bool drops = mlp.inner_dropout && !context.stack.skips_dropout;
  down.input = mlp.activation == Activation::relu && !drops ? Input::saved : Input::unsaved;

  const Count stack = std::max<Count>(1, placement.experts / context.layout.ep);
  const double elements = placement.tokens * real(stack) * real(ceil_div(mlp.width, placement.shards));
  add_linear(operations, context, up);
  operations.push_back(
      activation(context, mlp, elements * context.storage.activation, context.fused ? 1 : stack));
  if (drops) {
    const Pointwise dropout{elements * (2 * context.storage.activation + kByte)};
    operations.push_back(
        {.name = "dropout", .forward = {dropout}, .backward = {dropout}, .saved = elements * kByte});
  }
  add_linear(operations, context, down);
}

// Sends each token to its experts' ranks, and then to every rank that holds a piece of those experts.
StreamOps scatter(const BlockLayout& layout, Bytes routed) {
  StreamOps steps;
  add_comm(steps, {Collective::all_to_all, Axis::expert, routed}, layout.ep);
  add_comm(steps, {Collective::all_gather, Axis::expert_tensor, routed * real(layout.expert_tp)},
           layout.expert_tp);
  return steps;
}

StreamOps collect(const BlockLayout& layout, Bytes routed) {
  StreamOps steps;
  add_comm(steps, {Collective::reduce_scatter, Axis::expert_tensor, routed * real(layout.expert_tp)},
           layout.expert_tp);
  add_comm(steps, {Collective::all_to_all, Axis::expert, routed}, layout.ep);
  return steps;
}

// Tokens are sorted by expert before they travel, and again by local expert once they have arrived.
Pointwise permutation(const OpContext& context, const Experts& experts, Bytes routed) {
  const BlockLayout& layout = context.layout;
  const Count local = experts.count / layout.ep;
  const Bytes again =
      local > 1 && layout.ep * layout.expert_tp > 1 ? routed * real(layout.expert_tp) : Bytes();
  return {2 * (routed + again), context.fused ? 6 : 4 * local};
}

Operation dispatch(const OpContext& context, const Experts& experts, double tokens, Bytes routed) {
  const Bytes scores = tokens * real(experts.count) * kFp32;
  Operation operation{.name = "dispatch",
                      .forward = scatter(context.layout, routed),
                      .backward = collect(context.layout, routed),
                      .saved = 2 * scores,
                      .forward_scratch = 2 * routed,
                      .backward_scratch = 2 * routed};
  const Pointwise routing{8 * scores, 12};
  const Pointwise sort = permutation(context, experts, routed);
  // The sizes of the groups are needed on the host.
  operation.forward.insert(operation.forward.begin(), {routing, HostSync{}, sort});
  operation.backward.insert(operation.backward.end(), {sort, routing});
  return operation;
}

Operation combine(const OpContext& context, const Experts& experts, Bytes routed) {
  const BlockLayout& layout = context.layout;
  Operation operation{.name = "combine",
                      .forward = collect(layout, routed),
                      .backward = scatter(layout, routed),
                      .saved = routed,
                      .forward_scratch = routed * real(layout.expert_tp),
                      .backward_scratch = 2 * routed};
  const Pointwise sort = permutation(context, experts, routed);
  const Pointwise weighting{2 * routed};
  operation.forward.insert(operation.forward.end(), {weighting, sort});
  operation.backward.insert(operation.backward.begin(), {sort, weighting, weighting});
  if (!context.layout.sequence_parallel) {
    // Each tp rank routed its share of the tokens, and all of them need the whole stream back.
    const CommOp gather{Collective::all_gather, Axis::tensor,
                        context.stream_elements() * context.storage.activation};
    add_comm(operation.forward, gather, layout.tp);
    add_comm(operation.backward, gather, layout.tp);
  }
  return operation;
}

}  // namespace

void add_part(Operations& operations, const OpContext& context, const Mlp& mlp) {
  open_branch(operations, context, mlp.norms, "mlp_norm");
  add_network(operations, context, mlp, {context.tokens, context.layout.tp});
  close_branch(operations, context, mlp.norms, "mlp_output_norm", mlp.dropout);
}

void add_part(Operations& operations, const OpContext& context, const Experts& experts) {
  const BlockLayout& layout = context.layout;
  const bool all_linear = context.lora.is_all_linear();
  const double tokens = context.tokens / real(layout.tp);
  const double visits =
      tokens * real(experts.plain_runs_all && !context.fused ? experts.count : experts.per_token);
  const Count width = experts.latent.value_or(context.hidden);
  const Bytes routed = visits * real(width) * context.storage.activation;
  const auto add_unsplit = [&](const Projection& projection, Count inputs, Input input, bool bias) {
    add_linear(operations, context, {{projection}, inputs, tokens, Split::none, input, bias, true});
  };

  open_branch(operations, context, experts.expert.norms, "mlp_norm");
  add_unsplit({"router", experts.count, 1, experts.router_adapted && all_linear}, context.hidden,
              Input::normed, experts.router_bias);
  if (experts.latent)
    add_unsplit({"narrow", width, 1, all_linear}, context.hidden, Input::saved, experts.expert.bias);
  operations.push_back(dispatch(context, experts, tokens, routed));
  // Routing is taken as balanced.
  const double per_expert = visits * real(layout.ep * layout.expert_tp) / real(experts.count);
  add_network(operations, context, experts.expert, {per_expert, layout.expert_tp, experts.count, width});
  operations.push_back(combine(context, experts, routed));
  if (experts.latent)
    add_unsplit({"widen", context.hidden, 1, all_linear}, width, Input::unsaved, experts.expert.bias);
  if (experts.shared_width > 0) {
    Mlp shared = experts.expert;
    shared.width = experts.shared_width;
    add_network(operations, context, shared, {context.tokens, layout.tp});
  }
  if (experts.shared_gate) {
    add_unsplit({"shared_gate", 1, 1, all_linear}, context.hidden, Input::saved, false);
    // The gate's gradient needs the shared network's output.
    operations.back().saved += context.stream_elements() * context.storage.activation;
  }
  close_branch(operations, context, experts.expert.norms, "mlp_output_norm", experts.expert.dropout);
}

}  // namespace meshplan
