// The layers of towers that are not a plain transformer's: convolutions, and attention over maps and sound.
#include <algorithm>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// Assumed: padding, unfolding and copying a conformer's queries, keys and values into blocks, in tensors of
// the keys.
constexpr KernelCount kBlockCopies{.accesses = 12, .launches = 16};
// Assumed: shifting and adding the scores by position, their soft cap, mask and softmax. Two results are
// saved.
constexpr Elementwise kBlockScores{
    .forward = {.accesses = 18, .launches = 10}, .backward = {.accesses = 20, .launches = 12}, .saved = 2};

Operation convolve(const OpContext& context, const ConvLayer& conv) {
  const Storage& storage = context.storage;
  const double rows = context.tokens * conv.positions;
  const Bytes in = rows * real(conv.shrink * conv.inputs) * storage.activation;
  const Bytes out = rows * real(conv.outputs) * storage.activation;
  const Count window = conv.taps * (conv.depthwise ? 1 : conv.inputs);
  const Parameter matrix = context.whole_parameter("conv", Role::scale, conv.outputs, window);
  const Bytes weights = matrix.elements() * storage.activation;
  // cuDNN runs it as a product that reads each input once. A depthwise one is too thin for tensor cores.
  const StreamOp kernel = conv.depthwise ? StreamOp(Pointwise{in + out})
                                         : Gemm{.m = rows,
                                                .n = real(conv.outputs),
                                                .k = real(window),
                                                .dtype = working_dtype(context.precision),
                                                .traffic = in + out + weights};
  Operation operation{.name = "conv",
                      .kind = OperationKind::linear,
                      .parameters = {matrix},
                      .forward = {kernel},
                      .output = out,
                      .forward_scratch = out,
                      .backward_scratch = in + out};
  if (conv.bias) operation.parameters.push_back(context.whole_parameter("conv", Role::bias, conv.outputs));
  if (!conv.raw) operation.backward.push_back(kernel);
  if (context.trains_weights) {
    operation.backward.push_back(kernel);
    operation.saved = in + (storage.casts_weights ? weights : Bytes());
  }
  return operation;
}

// Convolutions start a tower and get no adapters, so unless they train, nothing up to them needs a gradient.
void drop_frozen(Operations& operations, const OpContext& context) {
  if (!context.trains_weights) std::ranges::for_each(operations, drop_backward);
}

}  // namespace

void add_part(Operations& operations, const OpContext& context, const ConvLayer& conv) {
  const double elements = context.tokens * conv.positions * real(conv.outputs);
  operations.push_back(convolve(context, conv));
  if (conv.normed)
    operations.push_back(norm(context, "conv_norm", conv.outputs, elements, context.storage.activation));
  // Autocast leaves a norm's result in fp32.
  const Bytes dtype = conv.normed && context.storage.autocast ? kFp32 : context.storage.activation;
  if (conv.activated) operations.push_back(kActivation.over("activation", elements * dtype));
  drop_frozen(operations, context);
}

void add_part(Operations& operations, const OpContext& context, const MapAttention& attention) {
  // Keys and values are each thinned by a depthwise convolution with a window of 3 x 3.
  constexpr Count kTaps = 9;
  const Count hidden = context.hidden;
  const Count shrink = attention.key_stride * attention.key_stride;
  const double share = 1 / real(shrink);
  operations.push_back(stream_norm(context, "attention_norm"));
  add_part(operations, context, ConvLayer{hidden, attention.heads * attention.head_dim});
  for (int each = 0; each < 2; ++each) {
    const std::size_t first = operations.size();
    if (shrink > 1)
      add_part(operations, context,
               ConvLayer{hidden, hidden, kTaps, share, shrink, /*depthwise=*/true, false, /*normed=*/true});
    add_part(operations, context, ConvLayer{hidden, attention.head_dim, 1, share});
    operations[first].saved = {};  // The queries' convolution has saved this input.
  }
  // SDPA is not told that the heads share their keys, so it takes its fallback, in fp32.
  OpContext plain = context;
  plain.stack.attention = AttentionKind::eager;
  plain.storage.activation = kFp32;
  const auto keys = static_cast<Count>(share * context.seq_len);
  operations.push_back(attention_core(plain, {.heads = attention.heads,
                                              .kv_heads = 1,
                                              .head_dim = attention.head_dim,
                                              .causal = false,
                                              .encoder_len = keys}));
  add_part(operations, context, ConvLayer{attention.heads * attention.head_dim, hidden});
  operations.push_back(residual(context, false));
}

void add_part(Operations& operations, const OpContext& context, const BlockAttention& attention) {
  const Count hidden = context.hidden;
  const Count head_dim = hidden / attention.heads;
  const auto& targets = context.lora.targets;
  open_branch(operations, context, Norms::both, "attention_norm");
  add_clamped_linear(operations, context,
                     {.projections = {{"q", hidden, 1, targets[LoraTarget::q]},
                                      {"k", hidden, 1, targets[LoraTarget::k]},
                                      {"v", hidden, 1, targets[LoraTarget::v]}},
                      .inputs = hidden,
                      .tokens = context.tokens,
                      .input = Input::normed});
  const Projection positions{"positions", hidden, 1, context.lora.is_all_linear()};
  add_linear(operations, context,
             {.projections = {positions}, .inputs = hidden, .tokens = real(attention.keys), .raw = true});

  // All of this is in fp32. Blocks of keys overlap, so there are more of them than tokens.
  const double batch = context.tokens / real(attention.queries) * real(attention.heads);
  const Gemm product{
      real(attention.queries), real(attention.keys), real(head_dim), Dtype::fp32, kFp32, batch};
  const Bytes queries = context.stream_elements() * kFp32;
  const Bytes keys = queries * (real(attention.keys) / real(attention.queries));
  Operation& core =
      operations.emplace_back(kBlockScores.over("attention", batch * product.m * product.n * kFp32));
  core.parameters.push_back(context.whole_parameter("query_scale", Role::scale, head_dim));
  // The queries are saved before their scale, and for their products with the keys and with the positions.
  constexpr int kProducts = 3;
  core.saved += real(kProducts) * queries + 2 * keys;
  core.backward_scratch += queries + 2 * keys;
  core.forward.insert(core.forward.end(), kProducts, product);
  core.backward.insert(core.backward.end(), std::size_t{2} * kProducts, product);
  for (StreamOps* pass : {&core.forward, &core.backward}) pass->emplace_back(kBlockCopies.over(keys));
  add_clamped_linear(operations, context,
                     {{{"o", hidden, 1, targets[LoraTarget::o]}}, hidden, context.tokens});
  close_branch(operations, context, Norms::both, "attention_output_norm", false);
}

void add_part(Operations& operations, const OpContext& context, const LayerScale& scale) {
  // The scale's gradient is a product and a sum, for which the input is saved.
  const Elementwise product{.forward = kUnary,
                            .backward = context.trains_weights ? kUnary + kBinary + kReduce : kUnary,
                            .saved = context.trains_weights ? 1.0 : 0.0};
  operations.push_back(
      product.over("scale", context.stream_tokens * real(scale.width) * context.storage.activation));
  operations.back().parameters.push_back(context.whole_parameter("scale", Role::scale, scale.width));
}

void add_part(Operations& operations, const OpContext& context, const RowTable& rows) {
  operations.push_back(residual(context, false));
  Parameter& table = operations.back().parameters.emplace_back(
      context.whole_parameter("rows", Role::matrix, rows.count, context.hidden));
  table.trainable = table.trainable && !rows.fixed;
}

}  // namespace meshplan
