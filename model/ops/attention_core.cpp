// Attention itself, between its projections.
#include <algorithm>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// Assumed: beside its main kernel, flash attention's backward touches q, k and v once, and needs room for
// this many tensors the size of q.
constexpr KernelCount kFlashBackwardExtra{.accesses = 1, .launches = 2};
constexpr double kFlashBackwardScratch = 4;
// Eager attention copies q, k, v and the output, to move heads in front of tokens and to repeat shared keys.
// With packed projections, half of that traffic is assumed to go.
constexpr Count kQkvTensors = 3;
constexpr KernelCount kHeadCopies = (kQkvTensors + 1) * kUnary;
constexpr KernelCount kPackedHeadCopies{kHeadCopies.accesses / 2, kHeadCopies.launches};
// One kernel scales, masks and takes the softmax. It does not read the half that a causal mask hides.
constexpr KernelCount kFusedCausalSoftmax = reads_writes(0.5, 1);

// The attention that one rank computes. Ulysses trades heads for the whole sequence; a ring does not.
struct LocalAttention {
  double heads = 0;
  double kv_heads = 0;
  double queries = 0;
  Bytes q;
  Bytes out;
  Bytes kv;  // It holds both keys and values.
  Count ring = 1;
};

LocalAttention local_attention(const OpContext& context, const Attention& attention) {
  const BlockLayout& layout = context.layout;
  const bool ulysses = layout.cp_kind == ContextKind::ulysses;
  const Count head_shards = layout.tp * (ulysses ? layout.cp : 1);
  LocalAttention core{.heads = real(ceil_div(attention.heads, head_shards)),
                      .kv_heads = real(ceil_div(attention.kv_heads, head_shards)),
                      .ring = ulysses ? 1 : layout.cp};
  core.queries = context.seq_len / real(core.ring);
  const Bytes head = context.sequences * core.queries * real(attention.head_dim) * context.storage.activation;
  core.q = core.heads * head;
  const double narrower = real(attention.value_dim()) / real(attention.head_dim);
  core.out = narrower * core.q;
  core.kv = (1 + narrower) * core.kv_heads * head;
  return core;
}

// The mean over queries of the keys that the mask leaves.
double visible_keys(const Attention& attention, double seq_len) {
  const double window = std::min(seq_len, attention.window ? real(*attention.window) : seq_len);
  if (!attention.causal) return window;
  return window - window * (window - 1) / (2 * (attention.chunked ? window : seq_len));
}

Operation flash(const OpContext& context, const Attention& attention, const LocalAttention& core) {
  FlashAttention kernel{.heads = context.sequences * core.heads,
                        .queries = core.queries,
                        .keys = visible_keys(attention, context.seq_len) / real(core.ring),
                        .head_dim = (attention.head_dim + attention.value_dim()) / 2,
                        .kind = context.stack.attention,
                        .dtype = working_dtype(context.precision),
                        .launches = core.ring};
  const Bytes log_sums = kernel.heads * core.queries * kFp32;
  const Bytes wide_q = core.q * (kFp32 / context.storage.activation);
  Operation operation{.forward = {kernel},
                      .saved = core.q + core.out + core.kv + log_sums,
                      .output = core.out + log_sums,
                      // The query's gradient is summed in fp32, and those of shared keys once for each head.
                      .backward_scratch = kFlashBackwardScratch * core.q + wide_q + core.kv};
  kernel.backward = true;
  operation.backward = {kernel, kFlashBackwardExtra.over(core.q + core.kv)};
  return operation;
}

Operation eager(const OpContext& context, const Attention& attention, const LocalAttention& core) {
  const Bytes activation = context.storage.activation;
  const double batch = context.sequences * core.heads;
  const double dim = real(attention.head_dim);
  const Dtype dtype = working_dtype(context.precision);
  const Gemm scores{core.queries, context.seq_len, dim, dtype, activation, batch};
  const Gemm values{core.queries, real(attention.value_dim()), context.seq_len, dtype, activation, batch};
  const Gemm weights{core.queries, context.seq_len, real(attention.value_dim()), dtype, activation, batch};
  const Gemm queries{core.queries, dim, context.seq_len, dtype, activation, batch};
  const auto transposed = [](Gemm gemm) {
    std::swap(gemm.m, gemm.k);
    return gemm;
  };
  const double count = batch * core.queries * context.seq_len;
  const Bytes square = count * activation;
  // Autocast runs any softmax in fp32.
  const Bytes wide = count * (attention.fp32_softmax || context.storage.casts_weights ? kFp32 : activation);
  Pointwise softmax = (attention.causal ? kFusedCausalSoftmax : kUnary).over(square);
  Pointwise softmax_backward = kBinary.over(square);
  Bytes inner = square;
  if (!context.fused) {
    // The scores are scaled and masked before the softmax. The mask has no kernel in backward.
    const Pointwise casts = cast_kernel(square, wide) + cast_kernel(wide, square);
    softmax = (2 * kUnary).over(square) + kUnary.over(wide) + casts;
    softmax_backward = kUnary.over(square) + kBinary.over(wide) + casts;
    inner = wide == square ? wide : wide + square;
    if (attention.softcap || attention.sinks) {
      // Sinks are joined to the scores and cut off again, which is assumed to cost what a soft cap does.
      softmax = softmax + kSoftcap.forward.over(square);
      softmax_backward = softmax_backward + kSoftcap.backward.over(square);
      if (attention.softcap) inner += kSoftcap.saved * square;
    }
  }
  if (attention.score_dropout) {
    for (Pointwise* pass : {&softmax, &softmax_backward}) *pass = *pass + dropout_kernel(count, activation);
    inner += count * kMaskElement + (inner > wide ? Bytes() : square);
  }
  const Pointwise copies = (context.stack.packs_projections ? kPackedHeadCopies : kHeadCopies).over(core.q);
  // Backward holds the gradients of q, k and v, and unless it is fused, both of the softmax's.
  return {.forward = {scores, softmax, values, copies},
          .backward = {copies, weights, transposed(values), softmax_backward, queries, transposed(queries)},
          .saved = (core.q + core.out) * real(1 + core.ring) + inner,
          .inner = inner,
          .output = core.out,
          .forward_scratch = square,
          .backward_scratch = kQkvTensors * core.q + (context.fused ? square : 2 * wide)};
}

// Keys and values travel the ring while each step's attention runs; in backward their gradients follow.
void add_ring(Operation& operation, const LocalAttention& core) {
  const auto overlap = [&](StreamOps& ops, Bytes kv_gradient) {
    prepend(ops, {CommOp{Collective::send, Axis::context, core.kv + kv_gradient, core.ring - 1}});
    // Each step merges its partial result, and its log-sums, into the running ones.
    append(ops, {Join{}, (core.ring * (kBinary + kTinyKernel)).over(core.q + kv_gradient)});
  };
  overlap(operation.forward, Bytes());
  overlap(operation.backward, core.kv);
  // What travels has a buffer to send and one to receive. Forward also holds the two results that it merges.
  constexpr double kBuffers = 2;
  operation.forward_scratch += kBuffers * (core.kv + core.q);
  operation.backward_scratch += kBuffers * (core.kv + core.kv);
}

// There is an all-to-all on the way in and on the way out, and each tensor is copied before and after it.
void add_ulysses(Operation& operation, const OpContext& context, const LocalAttention& core) {
  const auto all_to_all = [](Bytes bytes, Count tensors) {
    return StreamOps{(2 * kUnary).over(bytes, tensors),
                     CommOp{Collective::all_to_all, Axis::context, bytes / real(tensors), tensors}, Join{}};
  };
  const StreamOps inputs = all_to_all(core.q + core.kv, kQkvTensors);
  const StreamOps output = all_to_all(core.out, 1);
  prepend(operation.forward, inputs);
  append(operation.forward, output);
  prepend(operation.backward, output);
  append(operation.backward, inputs);
  if (context.trains_weights) operation.saved += core.out;
}

}  // namespace

Operation attention_core(const OpContext& context, const Attention& attention) {
  const LocalAttention core = local_attention(context, attention);
  const bool is_eager = context.stack.attention == AttentionKind::eager;
  Operation operation = is_eager ? eager(context, attention, core) : flash(context, attention, core);
  operation.name = "attention";
  operation.kind = OperationKind::attention;
  if (core.ring > 1) add_ring(operation, core);
  if (context.layout.cp > core.ring) add_ulysses(operation, context, core);
  return operation;
}

}  // namespace meshplan
