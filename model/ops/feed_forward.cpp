// The dense MLP, and routed experts.
#include <algorithm>
#include <cmath>

#include "model/ops/parts.hpp"
#include "model/ops/recompute.hpp"

namespace meshplan {
namespace {

// gelu_new is 0.5 x (1 + tanh(c (x + d x^3))). Its backward is assumed: a trace has 28 accesses in 11
// launches.
constexpr Elementwise kFormulaGelu{.forward = 6 * kUnary + 2 * kBinary,
                                   .backward = {.accesses = 30, .launches = 12},
                                   .saved = 4,
                                   .backward_scratch = 3};
// A gate that is a formula is assumed to run the same kernels, and saves its two factors too.
constexpr double kGateFactors = 2;
// silu(gate) * up saves both factors and the gate. One fused kernel saves only its inputs.
constexpr Elementwise kEagerSwiglu = eager_gate(kGateFactors + 1);
constexpr Elementwise kFusedSwiglu{
    .forward = kBinary, .backward = reads_writes(3, 2), .saved = kGateFactors, .backward_scratch = 3};
// Both factors are clamped, and each clamp saves its input.
constexpr Elementwise kClampedFactors{.forward = 2 * kUnary, .backward = 2 * (kUnary + kBinary), .saved = 2};
// relu(x - mean(x) - c std(x)). The deviation saves x, and the ReLU's output is the activation's input.
constexpr Elementwise kGaussianTopK{.forward = 2 * kReduce + 2 * kUnary + 2 * kTinyKernel,
                                    .backward = kBinary + kReduce + 2 * (kUnary + kBinary),
                                    .saved = 1};

// Assumed: the softmax, top-k and counts of routing, over the router's scores, of which it saves two tensors.
constexpr KernelCount kRouting{.accesses = 8, .launches = 12};
constexpr double kSavedScores = 2;
// Assumed: sorting tokens takes this many launches when it is fused, or else this many for each local expert.
constexpr Count kFusedSortLaunches = 6;
constexpr Count kSortLaunchesPerExpert = 4;
// Assumed: under a learned router, the tokens of an expert vary with this deviation, as a share of their
// mean.
constexpr double kExpertLoadSpread = 0.5;
// Routed tokens are held both before and after they are sorted.
constexpr double kRoutedCopies = 2;
// transformers weights this much of the experts' results at a time (integrations/moe.py).
constexpr Bytes kWeightedPiece{1 << 28};

// Where a network runs: on the whole stream, or as a stack of experts on the tokens routed to each.
struct MlpPlacement {
  double tokens = 0;
  Count shards = 1;
  Count experts = 0;
  std::optional<Count> width;  // Its input and output are this wide, if not as wide as the stream.
};

Operation activation(const OpContext& context, const Mlp& mlp, Bytes tensor, Count loops) {
  const bool gated = mlp.kind == MlpKind::swiglu;
  if (mlp.activation != Activation::formula || context.fused) {
    const Elementwise& swiglu = context.fuses(Fusion::gate) ? kFusedSwiglu : kEagerSwiglu;
    return (gated ? swiglu : kActivation).over("activation", tensor, loops);
  }
  // Autocast runs a cube, and so all that follows it, in fp32.
  const double wider = context.storage.autocast && !gated ? kFp32 / context.storage.activation : 1;
  Operation operation = kFormulaGelu.over("activation", wider * tensor, loops);
  operation.forward_scratch = tensor;
  if (gated) operation.saved += kGateFactors * tensor;
  return operation;
}

void add_mlp_layers(Operations& operations, const OpContext& context, const Mlp& mlp,
                    const MlpPlacement& placement) {
  const bool takes_adapters =
      placement.experts == 0 || adapts_experts(context.lora, context.stack, *context.model);
  const auto adapted = [&](LoraTarget target) { return takes_adapters && context.lora.targets[target]; };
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
    up.projections = {{"gate_up", 2 * mlp.width, placement.shards, either, /*sections=*/2}};
  }
  down.projections = {{"down", width, placement.shards, adapted(LoraTarget::down)}};
  down.inputs = mlp.width;
  down.split = Split::columns;
  const bool drops = context.drops(mlp.inner_dropout);
  down.input = mlp.activation == Activation::relu && !drops ? Input::saved : Input::unsaved;

  const Count stack = std::max<Count>(1, placement.experts / context.layout.ep);
  const double elements = placement.tokens * real(stack) * real(ceil_div(mlp.width, placement.shards));
  const Bytes inner = elements * context.storage.activation;
  const Count loops = context.fused || context.stack.fused_experts ? 1 : stack;
  add_clamped_linear(operations, context, up);
  if (mlp.activation == Activation::top_k) operations.push_back(kGaussianTopK.over("top_k", inner));
  if (mlp.activation == Activation::clamped && !context.fuses(Fusion::gate))
    operations.push_back(kClampedFactors.over("clamp", inner, loops));
  // bitsandbytes returns the dtype that it was given.
  const bool stays_wide = context.storage.quantises() && placement.experts == 0;
  operations.push_back(
      activation(context, mlp, stays_wide ? elements * context.storage.residual : inner, loops));
  operations.back().within[Submodule::moe_act] = placement.experts > 0;
  if (drops) {
    const Pointwise dropout = dropout_kernel(elements, context.storage.activation);
    operations.push_back(
        {.name = "dropout", .forward = {dropout}, .backward = {dropout}, .saved = elements * kMaskElement});
  }
  add_clamped_linear(operations, context, down);
}

// Each token goes to its experts' ranks, and then to every rank that holds a piece of those experts. The way
// back is the reverse.
void add_routing(StreamOps& there, StreamOps& back, const OpContext& context, const Experts& experts,
                 Bytes routed) {
  const BlockLayout& layout = context.layout;
  const Count fan_out = context.stack.dispatcher == Dispatcher::deepep ? experts.per_token : 1;
  const CommOp all_to_all{Collective::all_to_all, Axis::expert, routed, 1, fan_out};
  const Bytes gathered = routed * real(layout.expert_tp);
  add_comm(there, all_to_all, layout.ep);
  add_comm(there, {Collective::all_gather, Axis::expert_tensor, gathered}, layout.expert_tp);
  add_comm(back, {Collective::reduce_scatter, Axis::expert_tensor, gathered}, layout.expert_tp);
  add_comm(back, all_to_all, layout.ep);
}

// Tokens are sorted by expert before they travel, and again by local expert once they have arrived.
Pointwise permutation(const OpContext& context, const Experts& experts, Bytes routed) {
  const BlockLayout& layout = context.layout;
  const Count local = experts.count / layout.ep;
  // DeepEP's own kernels gather what they send.
  const bool sorts_twice = layout.ep * layout.expert_tp > 1 && context.stack.dispatcher != Dispatcher::deepep;
  const Bytes again = local > 1 && sorts_twice ? routed * real(layout.expert_tp) : Bytes();
  return kUnary.over(routed + again, context.fused || context.stack.fused_experts
                                         ? kFusedSortLaunches
                                         : kSortLaunchesPerExpert * local);
}

Operation dispatch(const OpContext& context, const Experts& experts, double tokens, Bytes routed) {
  const Bytes scores = tokens * real(experts.count) * kFp32;
  const Pointwise routing = kRouting.over(scores);
  const Pointwise sort = permutation(context, experts, routed);
  // The sizes of the groups are needed on the host.
  Operation operation{.name = "dispatch",
                      .forward = {routing, HostSync{}, HostWork{context.stack.routing_overhead}, sort},
                      .saved = kSavedScores * scores,
                      .forward_scratch = kRoutedCopies * routed,
                      .backward_scratch = kRoutedCopies * routed,
                      .tensor = routed};
  add_routing(operation.forward, operation.backward, context, experts, routed);
  append(operation.backward, {sort, routing});
  return operation;
}

Operation combine(const OpContext& context, const Experts& experts, Bytes routed) {
  const BlockLayout& layout = context.layout;
  const Pointwise sort = permutation(context, experts, routed);
  const bool weighs = !context.stack.weighs_in_activation;
  const Pointwise weighting = weighs ? kUnary.over(routed) : Pointwise{{}, 0};
  Operation operation{.name = "combine",
                      .backward = {HostWork{context.stack.routing_overhead}, sort, weighting, weighting},
                      .saved = weighs ? routed : Bytes(),
                      .forward_scratch = routed * real(layout.expert_tp),
                      .backward_scratch = kRoutedCopies * routed,
                      .tensor = routed};
  add_routing(operation.backward, operation.forward, context, experts, routed);
  append(operation.forward, {weighting, sort});
  if (!layout.sequence_parallel) {
    // Each tp rank routed its share of the tokens, and all of them need the whole stream back.
    const CommOp gather{Collective::all_gather, Axis::tensor,
                        context.stream_elements() * context.storage.activation};
    add_comm(operation.forward, gather, layout.tp);
    add_comm(operation.backward, gather, layout.tp);
  }
  return operation;
}

// transformers runs all of a layer's experts as one grouped product, which autocast does not know. They then
// compute in the dtype of their weights.
OpContext grouped(const OpContext& context) {
  OpContext own = context;
  own.lora.experts = adapts_experts(context.lora, context.stack, *context.model);
  own.lora.quantize_experts = quantises_experts(context.lora, context.stack, *context.model);
  own.stack.fused_experts = true;
  if (context.trains_weights ? context.storage.casts_weights : context.storage.casts_frozen()) {
    own.precision = Precision::fp32;
    own.storage.activation = own.storage.quantised = kFp32;
  }
  own.storage.autocast = own.storage.casts_weights = false;
  return own;
}

// The fullest rank's tokens over the mean. The largest of n normal draws lies about sqrt(2 ln n) deviations
// up.
double imbalance(const OpContext& context, const Experts& experts) {
  if (context.stack.routing == Routing::balanced) return 1;
  const double ranks = real(context.layout.ep);
  return std::min(ranks,
                  1 + kExpertLoadSpread * std::sqrt(2 * std::log(ranks) * ranks / real(experts.count)));
}

void add_routed(Operations& operations, const OpContext& caller, const Experts& experts, double tokens) {
  const bool groups = groups_experts(caller.stack, caller.lora, caller.storage, *caller.model);
  const OpContext context = groups ? grouped(caller) : caller;
  const BlockLayout& layout = context.layout;
  const double visits = imbalance(context, experts) * tokens *
                        real(experts.plain_runs_all && !context.fused ? experts.count : experts.per_token);
  const Count width = experts.latent.value_or(context.hidden);
  const Bytes routed = visits * real(width) * context.storage.activation;
  operations.push_back(dispatch(context, experts, tokens, routed));
  const double per_expert = visits * real(layout.ep * layout.expert_tp) / real(experts.count);
  add_mlp_layers(operations, context, experts.expert, {per_expert, layout.expert_tp, experts.count, width});
  operations.push_back(combine(context, experts, routed));
  if (!groups) return;
  // The copy that puts the results back in order saves its source too. They are weighted a piece at a time.
  // Backward holds two products of a piece, and the gradients of the pieces that are done.
  Operation& last = operations.back();
  const Bytes weighted = experts.fp32_weights ? visits * real(width) * kFp32 : routed;
  const Bytes piece = std::min(weighted, kWeightedPiece);
  last.saved += routed;
  if (weighted > Bytes()) last.backward_scratch = 2 * piece + routed * (1 - piece / weighted);
}

// The router casts its input, and saves that copy.
void raise_router(Operation& router, const OpContext& context, double tokens) {
  const double elements = tokens * real(context.hidden);
  const Bytes narrow = elements * context.storage.activation;
  for (StreamOps* pass : {&router.forward, &router.backward})
    pass->emplace_back(cast_kernel(narrow, elements * kFp32));
  if (context.trains_weights) router.saved = elements * kFp32;
}

}  // namespace

bool groups_experts(const Stack& stack, const Lora& lora, const Storage& storage, const Architecture& model) {
  const auto* experts = model.find<Experts>();
  // Quantised experts are linear layers again, each a module of its own.
  return stack.peft && !stack.fused_kernels && experts != nullptr && !experts->plain_runs_all &&
         !(storage.quantises() && quantises_experts(lora, stack, model));
}

void add_part(Operations& operations, const OpContext& context, const Mlp& mlp) {
  open_branch(operations, context, mlp.norms, "mlp_norm");
  // Side by side with attention, a norm that saves its input saves the one that attention's did.
  const bool is_cast = context.storage.autocast && context.storage.residual < kFp32;
  const bool saves_input =
      context.fuses(Fusion::norm) || (context.norm.kind == NormKind::layernorm && !is_cast);
  if (mlp.parallel && mlp.norms == Norms::input && saves_input) operations.back().saved = {};
  const std::size_t first = operations.size();
  add_mlp_layers(operations, context, mlp, {context.tokens, context.layout.tp});
  mark(operations, first, Submodule::mlp);
  close_branch(operations, context, mlp.norms, "mlp_output_norm", mlp.dropout);
}

void add_part(Operations& operations, const OpContext& context, const Experts& experts) {
  const BlockLayout& layout = context.layout;
  const bool all_linear = context.lora.is_all_linear();
  const double tokens = context.tokens / real(layout.tp);
  const Count width = experts.latent.value_or(context.hidden);
  const auto add_unsplit = [&](const Projection& projection, Count inputs, Input input, bool bias) {
    add_linear(operations, context, {{projection}, inputs, tokens, Split::none, input, bias, true});
  };

  const auto add_shared = [&] {
    Mlp shared = experts.expert;
    shared.width = experts.shared_width;
    add_mlp_layers(operations, context, shared, {context.tokens, layout.tp});
  };
  const auto add_output_norm = [&](std::string_view name) {
    operations.push_back(
        norm(context, name, context.hidden, context.stream_elements(), context.storage.activation));
  };

  open_branch(operations, context, experts.expert.norms, "mlp_norm");
  const std::size_t first = operations.size();
  if (experts.normed_apart) {
    add_shared();
    add_output_norm("shared_output_norm");
    for (const std::string_view name : {"router_norm", "experts_norm"})
      operations.push_back(stream_norm(context, name));
  }
  add_unsplit({"router", experts.count, 1, experts.router_adapted && all_linear}, context.hidden,
              Input::normed, experts.router_bias);
  if (experts.fp32_router && !context.fused && !context.storage.autocast)
    raise_router(operations.back(), context, tokens);
  if (experts.latent)
    add_unsplit({"narrow", width, 1, all_linear}, context.hidden, Input::saved, experts.expert.bias);
  add_routed(operations, context, experts, tokens);
  if (experts.latent)
    add_unsplit({"widen", context.hidden, 1, all_linear}, width, Input::unsaved, experts.expert.bias);
  if (experts.normed_apart) {
    add_output_norm("experts_output_norm");
    operations.back().parameters.push_back(
        context.whole_parameter("expert_scales", Role::scale, experts.count));
  } else if (experts.shared_width > 0) {
    add_shared();
  }
  if (experts.shared_gate) {
    add_unsplit({"shared_gate", 1, 1, all_linear}, context.hidden, Input::saved, false);
    // The gate's gradient needs the shared network's output.
    operations.back().saved += context.stream_elements() * context.storage.activation;
  }
  mark(operations, first, Submodule::moe);
  close_branch(operations, context, experts.expert.norms, "mlp_output_norm", experts.expert.dropout);
}

}  // namespace meshplan
