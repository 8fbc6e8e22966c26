// Mixers that carry a state along the sequence, a chunk at a time.
//
// Without kernels of their own they are transformers' fallback in plain PyTorch, which works in fp32 and
// saves every intermediate. Otherwise they are the kernels of mamba-ssm and flash-linear-attention, which
// save little more than their inputs and make the rest again in backward.
#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// Both flash-linear-attention and transformers' fallback take this many tokens at a time.
constexpr double kDeltaChunk = 64;

// The fallback is a convolution, SiLU and a transposing copy. Its backward has SiLU's kernel, a fill and a
// copy to undo the slice, and a kernel for each gradient of the convolution.
constexpr Elementwise kEagerConv{.forward = 3 * kUnary, .backward = kBinary + kFill + 3 * kUnary, .saved = 2};
// Assumed: a fused kernel touches each tensor once, and its backward has a second launch for the weights.
constexpr Elementwise kFusedConv{.forward = kUnary, .backward = kBinary + kTinyKernel, .saved = 1};
constexpr Elementwise kFusedGatedNorm{
    .forward = kBinary, .backward = reads_writes(3, 2) + kTinyKernel, .saved = 2};

// The fallback's tensors are fp32. Its launches match a trace. Its accesses are assumed, and a trace has a
// fifth more.
constexpr Elementwise kEagerGatedNorm{.forward = {.accesses = 14, .launches = 12},
                                      .backward = {.accesses = 30, .launches = 22},
                                      .saved = 3,
                                      .forward_scratch = 2,
                                      .backward_scratch = 4};

// Assumed: beside its products, a scan's forward writes and reads all that it saves, in this many launches.
constexpr Count kFusedScanLaunches = 4;
constexpr Count kEagerScanLaunches = 50;
constexpr double kLaunchesPerLoopedChunk = 12;
// Assumed: backward takes these multiples of forward's traffic and launches.
constexpr double kScanBackwardTraffic = 3;
constexpr Count kScanBackwardLaunches = 2;
// Assumed: the fallback's backward needs this share of what it saved. The kernels make the states again, and
// hold a gradient beside every tensor.
constexpr double kEagerScanScratch = 1.0 / 3;
constexpr double kFusedScanScratch = 2;

// How many tensors of each shape a scan saves for each head.
struct ScanSaves {
  double keys = 0;
  double values = 0;
  double scores = 0;  // These are chunk x chunk.
  double states = 0;  // These are key x value, for each chunk.
  double scalars = 0;
};

// The fallback's were counted in transformers 5.27, in fp32 tensors. Under autocast its products save 16-bit
// copies: in Mamba's scan instead of their operands, and in the delta rule beside them.
constexpr ScanSaves kEagerMambaSaves{.keys = 5, .values = 5, .scores = 3, .states = 2};
constexpr ScanSaves kAutocastMambaSaves{.keys = 3, .values = 3.5, .scores = 2, .states = 1};
constexpr ScanSaves kEagerDeltaSaves{.keys = 8, .values = 3, .scores = 5, .states = 1};
constexpr ScanSaves kAutocastDeltaSaves{.keys = 9.5, .values = 3.5, .scores = 4, .states = 2};
// The kernels' are assumed.
constexpr ScanSaves kFusedMambaSaves{.values = 1, .scalars = 1};
constexpr ScanSaves kFusedDeltaSaves{.keys = 2, .values = 1, .scores = 1};

// A chunked scan, before tensor parallelism shares out its heads.
struct Scan {
  Count heads = 0;
  Count inputs = 0;
  double key_dim = 0;
  double value_dim = 0;
  double chunk = 0;
  std::vector<std::array<double, 2>> products;  // Each is n and k of a product whose m is a chunk.
  ScanSaves saves;
  bool loops = false;  // The fallback loops over the chunks in Python.
};

bool runs_fallback(const OpContext& context) { return !context.has_model_kernels(); }

ScanSaves saves_of(const OpContext& context, ScanSaves fused, ScanSaves eager, ScanSaves autocast) {
  if (!runs_fallback(context)) return fused;
  return context.storage.autocast ? autocast : eager;
}

Operation scan_of(const OpContext& context, const Scan& scan,
                  std::initializer_list<std::string_view> scales) {
  const bool eager = runs_fallback(context);
  const Dtype dtype = eager && !context.storage.autocast ? Dtype::fp32 : working_dtype(context.precision);
  const double heads = context.tp_share(scan.heads);
  const double state = scan.key_dim * scan.value_dim / scan.chunk;
  const double saves = scan.saves.keys * scan.key_dim + scan.saves.values * scan.value_dim +
                       scan.saves.scores * scan.chunk + scan.saves.states * state + scan.saves.scalars;
  const Bytes states = context.tokens * heads * state * kFp32;
  const Bytes saved = context.tokens * heads * saves * (eager ? kFp32 : context.storage.activation);
  const Bytes output = context.activations(heads * scan.value_dim);
  Operation operation{
      .name = "scan",
      .saved = saved,
      .output = output,
      .forward_scratch = states + output,
      .backward_scratch = eager ? kEagerScanScratch * saved : kFusedScanScratch * (states + saved)};
  for (const std::string_view name : scales)
    operation.parameters.push_back(context.split_parameter(name, Role::scale, scan.heads));

  // Context parallelism trades tokens for heads, as Ulysses does, whatever the attention layers do.
  const Bytes input = context.activations(context.tp_share(scan.inputs));
  const auto all_to_all = [&](Bytes forward, Bytes backward) {
    add_comm(operation.forward, {Collective::all_to_all, Axis::context, forward}, context.layout.cp);
    add_comm(operation.backward, {Collective::all_to_all, Axis::context, backward}, context.layout.cp);
  };
  all_to_all(input, output);
  for (const auto& [n, k] : scan.products) {
    const Gemm product{scan.chunk, n, k, dtype, size_of(dtype), context.tokens / scan.chunk * heads};
    operation.forward.emplace_back(product);
    append(operation.backward, {product, product});
  }
  const auto looped =
      static_cast<Count>(scan.loops ? kLaunchesPerLoopedChunk * context.seq_len / scan.chunk : 0);
  const Pointwise rest =
      kUnary.over(saved + states, eager ? kEagerScanLaunches + looped : kFusedScanLaunches);
  operation.forward.emplace_back(rest);
  operation.backward.emplace_back(
      Pointwise{kScanBackwardTraffic * rest.traffic, kScanBackwardLaunches * rest.launches});
  all_to_all(output, input);
  return operation;
}

// It runs depthwise along the sequence, and ends in SiLU.
Operation convolution(const OpContext& context, Count channels, Count kernel, bool bias) {
  const Bytes tensor = context.activations(context.tp_share(channels));
  Operation operation = (runs_fallback(context) ? kEagerConv : kFusedConv).over("conv", tensor);
  operation.parameters.push_back(context.split_parameter("conv", Role::scale, channels, kernel));
  if (bias) operation.parameters.push_back(context.split_parameter("conv", Role::bias, channels));
  return operation;
}

void add_mixer_input(Operations& operations, const OpContext& context, std::vector<Projection> projections,
                     bool bias) {
  open_branch(operations, context, Norms::input, "mixer_norm");
  for (Projection& projection : projections) {
    projection.shards = context.layout.tp;
    projection.adapted = context.lora.is_all_linear();
  }
  add_clamped_linear(
      operations, context,
      {std::move(projections), context.hidden, context.tokens, Split::rows, Input::normed, bias});
}

// The scan's output goes through an RMSNorm with a SiLU gate, and is projected back into the stream.
void add_mixer_output(Operations& operations, const OpContext& context, Count heads, Count dim,
                      Parameter scale, bool bias) {
  const Bytes tensor = context.activations(context.tp_share(heads) * real(dim));
  const Bytes wide = tensor * (kFp32 / context.storage.activation);
  Operation& gated_norm =
      operations.emplace_back(runs_fallback(context) ? kEagerGatedNorm.over("gated_norm", wide)
                                                     : kFusedGatedNorm.over("gated_norm", tensor));
  // The fallback also saves two tensors in the activations' dtype, as the kernel does.
  if (runs_fallback(context)) gated_norm.saved += kFusedGatedNorm.saved * tensor;
  gated_norm.parameters.push_back(std::move(scale));
  const Projection out{"out", context.hidden, context.layout.tp, context.lora.is_all_linear()};
  add_linear(operations, context, {{out}, heads * dim, context.tokens, Split::columns, Input::unsaved, bias});
  operations.push_back(residual(context, false));
}

}  // namespace

void add_part(Operations& operations, const OpContext& context, const Mamba& mamba) {
  const Count inner = mamba.heads * mamba.head_dim;
  const Count mixed = inner + 2 * mamba.groups * mamba.state;  // The convolution mixes x, B and C.
  add_mixer_input(operations, context, {{"in", inner + mixed + mamba.heads}}, mamba.bias);
  operations.push_back(convolution(context, mixed, mamba.kernel, mamba.conv_bias));

  const double n = real(mamba.state);
  const double p = real(mamba.head_dim);
  const double q = real(mamba.chunk);
  // The fallback repeats B and C for each head, where the kernel shares them within a group.
  const double sharing = runs_fallback(context) ? 1 : real(mamba.heads / mamba.groups);
  const Scan scan{.heads = mamba.heads,
                  .inputs = inner + mixed,
                  .key_dim = n,
                  .value_dim = p,
                  .chunk = q,
                  .products = {{q, n / sharing}, {p, q}, {p, n}, {p, n}},
                  .saves = saves_of(context, kFusedMambaSaves, kEagerMambaSaves, kAutocastMambaSaves)};
  operations.push_back(scan_of(context, scan, {"dt_bias", "a_log", "skip"}));
  // The fallback's norm comes after its gate, which saves the scan's output in fp32.
  if (runs_fallback(context)) operations.back().saved += context.tokens * context.tp_share(inner) * kFp32;
  add_mixer_output(operations, context, mamba.heads, mamba.head_dim,
                   context.split_parameter("gated_norm", Role::scale, inner), mamba.bias);
}

void add_part(Operations& operations, const OpContext& context, const DeltaNet& net) {
  const Count inner = net.value_heads * net.value_dim;
  const Count mixed = inner + 2 * net.key_heads * net.key_dim;  // The convolution mixes v, q and k.
  std::vector<Projection> projections{
      {"qkv", mixed}, {"z", inner}, {"beta", net.value_heads}, {"decay", net.value_heads}};
  if (net.joint) projections = {{"qkvz", mixed + inner}, {"beta_decay", 2 * net.value_heads}};
  add_mixer_input(operations, context, std::move(projections), false);
  operations.push_back(convolution(context, mixed, net.kernel, false));

  const double k = real(net.key_dim);
  const double v = real(net.value_dim);
  const double q = kDeltaChunk;
  // A chunk has two score matrices, the triangular solve, the output, and three products with the state.
  const Scan scan{.heads = net.value_heads,
                  .inputs = inner + mixed,
                  .key_dim = k,
                  .value_dim = v,
                  .chunk = q,
                  .products = {{2 * q, k}, {k + v, q}, {v, q}, {3 * v, k}},
                  .saves = saves_of(context, kFusedDeltaSaves, kEagerDeltaSaves, kAutocastDeltaSaves),
                  .loops = true};
  operations.push_back(scan_of(context, scan, {"dt_bias", "a_log"}));
  add_mixer_output(operations, context, net.value_heads, net.value_dim,
                   context.whole_parameter("gated_norm", Role::scale, net.value_dim), false);
}

void add_part(Operations& operations, const OpContext& context, const GatedConv& conv) {
  // A product of two tensors saves both. The convolution saves its input, and no activation follows it.
  constexpr Elementwise kProduct{
      .forward = kBinary, .backward = 2 * kBinary, .saved = 2, .backward_scratch = 3};
  constexpr Elementwise kDepthwise{.forward = 2 * kUnary, .backward = kFill + 3 * kUnary, .saved = 1};
  const bool conformer = conv.kind == GatedConv::Kind::conformer;
  const Count hidden = context.hidden;
  const Bytes tensor = context.activations(context.tp_share(hidden));
  add_mixer_input(operations, context, {{"in", (conformer ? 2 : 3) * hidden}}, conv.bias);
  operations.push_back(kProduct.over("gate", tensor));
  Operation& depthwise = operations.emplace_back(kDepthwise.over("conv", tensor));
  if (!context.trains_weights) depthwise.saved = {};
  depthwise.parameters.push_back(context.split_parameter("conv", Role::scale, hidden, conv.kernel));
  if (conv.bias) depthwise.parameters.push_back(context.split_parameter("conv", Role::bias, hidden));
  if (conformer) {
    operations.push_back(
        norm(context, "conv_norm", hidden, context.stream_elements(), context.storage.activation));
    operations.push_back(kActivation.over("activation", tensor));
  } else {
    operations.push_back(kProduct.over("output_gate", tensor));
  }
  const Projection out{"out", hidden, context.layout.tp, context.lora.is_all_linear()};
  add_clamped_linear(operations, context,
                     {{out}, hidden, context.tokens, Split::columns, Input::unsaved, conv.bias});
  operations.push_back(residual(context, false));
}

}  // namespace meshplan
