// Mixers that carry a state along the sequence, a chunk at a time.
//
// Under eager attention they are transformers' fallback in plain PyTorch, which works in fp32 and saves every
// intermediate. Otherwise they are the kernels of mamba-ssm and flash-linear-attention, which save little
// more than their inputs and make the rest again in backward.
#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// flash-linear-attention's, and that of transformers' fallback.
constexpr double kDeltaChunk = 64;

// A chunked scan on one rank. Sizes are in elements for each token.
struct Scan {
  double heads = 0;
  double chunk = 0;
  std::vector<std::array<double, 2>> products;  // n and k of those whose m is a chunk
  double inputs = 0;
  double outputs = 0;
  double state = 0;
  double kernel_saves = 0;   // in the activations' dtype
  double plain_saves = 0;    // in fp32
  bool plain_loops = false;  // over the chunks, in Python
};

bool is_plain(const OpContext& context) { return context.stack.attention == AttentionKind::eager; }

// Context parallelism trades tokens for heads, as Ulysses does, whatever the attention layers do.
void add_swaps(Operation& operation, const OpContext& context, const Scan& scan) {
  const auto swap = [&](StreamOps& steps, double width, bool first) {
    StreamOps exchange;
    const Bytes bytes = context.tokens * width * context.storage.activation;
    add_comm(exchange, {Collective::all_to_all, Axis::context, bytes}, context.layout.cp);
    steps.insert(first ? steps.begin() : steps.end(), exchange.begin(), exchange.end());
  };
  swap(operation.forward, scan.inputs, true);
  swap(operation.forward, scan.outputs, false);
  swap(operation.backward, scan.outputs, true);
  swap(operation.backward, scan.inputs, false);
}

Operation scan_of(const OpContext& context, const Scan& scan) {
  const bool plain = is_plain(context);
  const Bytes activation = context.storage.activation;
  const double tokens = context.tokens;
  const double chunks = tokens / scan.chunk;
  const Dtype dtype = plain ? Dtype::fp32 : working_dtype(context.precision);
  const Bytes states = chunks * scan.state * kFp32;
  const Bytes output = tokens * scan.outputs * activation;
  const Bytes saved = plain ? tokens * scan.plain_saves * kFp32 : tokens * scan.kernel_saves * activation;
  Operation operation{.name = "scan",
                      .saved = saved,
                      .output = output,
                      .forward_scratch = states + output,
                      .backward_scratch = plain ? saved / 3 : 2 * (states + saved)};
  for (const auto& [n, k] : scan.products) {
    const Gemm product{scan.chunk, n, k, dtype, size_of(dtype), chunks * scan.heads};
    operation.forward.emplace_back(product);
    append(operation.backward, {product, product});
  }
  // In the loop, a chunk takes about a dozen kernels.
  const auto looped = static_cast<Count>(plain && scan.plain_loops ? 12 * context.seq_len / scan.chunk : 0);
  const Pointwise rest{2 * saved + 2 * states, plain ? 50 + looped : 4};
  operation.forward.emplace_back(rest);
  operation.backward.emplace_back(Pointwise{3 * rest.traffic, 2 * rest.launches});
  add_swaps(operation, context, scan);
  return operation;
}

Parameter sharded(const OpContext& context, std::string_view name, Role role, Count rows, Count columns = 1) {
  return {name,
          role,
          rows,
          columns,
          Split::rows,
          context.layout.tp,
          1,
          1,
          ParameterGroup::dense,
          context.trains_weights};
}

// Depthwise along the sequence, then SiLU.
Operation convolution(const OpContext& context, Count channels, Count kernel, bool bias) {
  const Bytes tensor =
      context.tokens * real(ceil_div(channels, context.layout.tp)) * context.storage.activation;
  const bool plain = is_plain(context);
  Operation operation{.name = "conv",
                      .parameters = {sharded(context, "conv", Role::scale, channels, kernel)},
                      .forward = {plain ? Pointwise{6 * tensor, 3} : Pointwise{2 * tensor}},
                      .backward = {plain ? Pointwise{10 * tensor, 5} : Pointwise{3 * tensor, 2}},
                      .saved = (plain ? 2 : 1) * tensor,
                      .forward_scratch = tensor,
                      .backward_scratch = 2 * tensor};
  if (bias) operation.parameters.push_back(sharded(context, "conv", Role::bias, channels));
  return operation;
}

// RMSNorm, and a gate through SiLU.
Operation gated_norm(const OpContext& context, const Parameter& scale, double width) {
  const Bytes tensor = context.tokens * width * context.storage.activation;
  const Bytes wide = context.tokens * width * kFp32;
  const bool plain = is_plain(context);
  return {.name = "gated_norm",
          .parameters = {scale},
          .forward = {plain ? Pointwise{14 * wide, 12} : Pointwise{3 * tensor}},
          .backward = {plain ? Pointwise{30 * wide, 22} : Pointwise{5 * tensor, 2}},
          .saved = plain ? 3 * wide + 2 * tensor : 2 * tensor,
          .forward_scratch = plain ? 2 * wide : tensor,
          .backward_scratch = plain ? 4 * wide : 2 * tensor};
}

void add_input(Operations& operations, const OpContext& context, std::vector<Projection> projections,
               bool bias) {
  open_branch(operations, context, Norms::input, "mixer_norm");
  for (Projection& projection : projections) {
    projection.shards = context.layout.tp;
    projection.adapted = context.lora.is_all_linear();
  }
  add_linear(operations, context,
             {std::move(projections), context.hidden, context.tokens, Split::rows, Input::normed, bias});
}

void add_output(Operations& operations, const OpContext& context, Count inputs, bool bias) {
  const Projection out{"out", context.hidden, context.layout.tp, context.lora.is_all_linear()};
  add_linear(operations, context, {{out}, inputs, context.tokens, Split::columns, Input::unsaved, bias});
  operations.push_back(residual(context, false));
}

}  // namespace

void add_part(Operations& operations, const OpContext& context, const Mamba& mamba) {
  const Count inner = mamba.heads * mamba.head_dim;
  const Count mixed = inner + 2 * mamba.groups * mamba.state;
  add_input(operations, context, {{"in", inner + mixed + mamba.heads}}, mamba.bias);
  operations.push_back(convolution(context, mixed, mamba.kernel, mamba.conv_bias));

  const double heads = real(ceil_div(mamba.heads, context.layout.tp));
  const double p = real(mamba.head_dim);
  const double n = real(mamba.state);
  const double q = real(mamba.chunk);
  const double sharing = is_plain(context) ? 1 : real(mamba.heads / mamba.groups);
  // The plain scan repeats B and C for each head, and einsum copies them for each of its products.
  Operation scan = scan_of(context, {.heads = heads,
                                     .chunk = q,
                                     .products = {{q, n / sharing}, {p, q}, {p, n}, {p, n}},
                                     .inputs = real(ceil_div(inner + mixed, context.layout.tp)),
                                     .outputs = heads * p,
                                     .state = heads * p * n,
                                     .kernel_saves = heads * (p + 1),
                                     .plain_saves = heads * (5 * n + 3 * q + 5 * p + 2 * p * n / q)});
  for (const std::string_view name : {"dt_bias", "a_log", "skip"}) {
    scan.parameters.push_back(sharded(context, name, Role::scale, mamba.heads));
  }
  operations.push_back(std::move(scan));
  operations.push_back(gated_norm(context, sharded(context, "gated_norm", Role::scale, inner), heads * p));
  add_output(operations, context, inner, mamba.bias);
}

void add_part(Operations& operations, const OpContext& context, const DeltaNet& net) {
  const Count inner = net.value_heads * net.value_dim;
  const Count mixed = inner + 2 * net.key_heads * net.key_dim;
  add_input(operations, context,
            {{"qkv", mixed}, {"z", inner}, {"beta", net.value_heads}, {"decay", net.value_heads}}, false);
  operations.push_back(convolution(context, mixed, net.kernel, false));

  const double heads = real(ceil_div(net.value_heads, context.layout.tp));
  const double k = real(net.key_dim);
  const double v = real(net.value_dim);
  const double q = kDeltaChunk;
  // Within a chunk: two score matrices, the triangular solve and the output. Across chunks: three with the
  // state.
  Operation scan = scan_of(context, {.heads = heads,
                                     .chunk = q,
                                     .products = {{2 * q, k}, {k + v, q}, {v, q}, {3 * v, k}},
                                     .inputs = real(ceil_div(inner + mixed, context.layout.tp)),
                                     .outputs = heads * v,
                                     .state = heads * k * v,
                                     .kernel_saves = heads * (2 * k + v + q),
                                     .plain_saves = heads * (8 * k + 3 * v + 5 * q + k * v / q),
                                     .plain_loops = true});
  for (const std::string_view name : {"dt_bias", "a_log"}) {
    scan.parameters.push_back(sharded(context, name, Role::scale, net.value_heads));
  }
  operations.push_back(std::move(scan));
  const Parameter scale{.module = "gated_norm",
                        .role = Role::scale,
                        .rows = net.value_dim,
                        .trainable = context.trains_weights};
  operations.push_back(gated_norm(context, scale, heads * v));
  add_output(operations, context, inner, false);
}

}  // namespace meshplan
