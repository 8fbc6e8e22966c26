// Attention itself, between its projections.
#include <algorithm>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// The attention that one rank computes. Ulysses trades heads for the whole sequence; a ring does not.
struct Core {
  double sequences = 0;
  double heads = 0;
  double kv_heads = 0;
  double queries = 0;
  double seq_len = 0;
  Bytes q;
  Bytes out;
  Bytes kv;  // keys and values together
  Count ring = 1;
};

Core core_of(const OpContext& context, const Attention& attention) {
  const BlockLayout& layout = context.layout;
  const bool ulysses = layout.cp_kind == ContextKind::ulysses;
  const Count head_shards = layout.tp * (ulysses ? layout.cp : 1);
  Core core{.sequences = context.sequences,
            .heads = real(ceil_div(attention.heads, head_shards)),
            .kv_heads = real(ceil_div(attention.kv_heads, head_shards)),
            .seq_len = context.seq_len,
            .ring = ulysses ? 1 : layout.cp};
  core.queries = core.seq_len / real(core.ring);
  const Bytes head = core.sequences * core.queries * real(attention.head_dim) * context.storage.activation;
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

Operation flash(const OpContext& context, const Attention& attention, const Core& core) {
  FlashAttention kernel{.heads = core.sequences * core.heads,
                        .queries = core.queries,
                        .keys = visible_keys(attention, core.seq_len) / real(core.ring),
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
                      .backward_scratch = 4 * core.q + wide_q + core.kv};
  kernel.backward = true;
  operation.backward = {kernel, Pointwise{core.q + core.kv, 2}};
  return operation;
}

Operation eager(const OpContext& context, const Attention& attention, const Core& core) {
  const Bytes activation = context.storage.activation;
  const double batch = core.sequences * core.heads;
  const double dim = real(attention.head_dim);
  const Dtype dtype = working_dtype(context.precision);
  const Gemm scores{core.queries, core.seq_len, dim, dtype, activation, batch};
  const Gemm values{core.queries, real(attention.value_dim()), core.seq_len, dtype, activation, batch};
  const Gemm weights{core.queries, core.seq_len, real(attention.value_dim()), dtype, activation, batch};
  const Gemm queries{core.queries, dim, core.seq_len, dtype, activation, batch};
  const auto transposed = [](Gemm gemm) {
    std::swap(gemm.m, gemm.k);
    return gemm;
  };
  const double count = batch * core.queries * core.seq_len;
  const Bytes square = count * activation;
  // Autocast runs any softmax in fp32.
  const Bytes wide = count * (attention.fp32_softmax || context.storage.casts_weights ? kFp32 : activation);
  // Fused, one kernel scales, masks and takes the softmax, and reads no score that a causal mask hides.
  Pointwise softmax{(attention.causal ? 1.5 : 2) * square};
  Pointwise softmax_backward{3 * square};
  Bytes inner = square;
  if (!context.fused) {
    const Bytes casts = wide == square ? Bytes() : 2 * (square + wide);
    softmax = {4 * square + 2 * wide + casts, 5};
    softmax_backward = {2 * square + 3 * wide + casts, 4};
    inner = wide == square ? wide : wide + square;
    if (attention.softcap || attention.sinks) {
      // A tanh saves its result. Sinks are joined to the scores, and cut off again in a copy.
      softmax = {softmax.traffic + 6 * square, softmax.launches + 3};
      softmax_backward = {softmax_backward.traffic + 7 * square, softmax_backward.launches + 3};
      if (attention.softcap) inner += square;
    }
  }
  if (attention.score_dropout) {
    for (Pointwise* pass : {&softmax, &softmax_backward}) {
      *pass = {pass->traffic + 2 * square + count * kByte, pass->launches + 1};
    }
    inner += count * kByte + (inner > wide ? Bytes() : square);
  }
  // Heads are moved in front of tokens and back, and shared keys are repeated for each head.
  const Pointwise layout{(context.stack.packs_projections ? 4 : 8) * core.q, 4};
  return {.forward = {scores, softmax, values, layout},
          .backward = {layout, weights, transposed(values), softmax_backward, queries, transposed(queries)},
          .saved = (core.q + core.out) * real(1 + core.ring) + inner,
          .inner = inner,
          .output = core.out,
          .forward_scratch = square,
          .backward_scratch = 3 * core.q + (context.fused ? square : 2 * wide)};
}

// Keys and values travel the ring while each step's attention runs; in backward their gradients follow.
void add_ring(Operation& operation, const Core& core) {
  const auto overlap = [&](StreamOps& steps, Bytes bytes) {
    steps.insert(steps.begin(), CommOp{Collective::send, Axis::context, bytes, core.ring - 1});
    steps.emplace_back(Join{});
    // Each step's partial result is merged into the running one.
    steps.emplace_back(Pointwise{3 * real(core.ring) * (core.q + bytes - core.kv), 2 * core.ring});
  };
  overlap(operation.forward, core.kv);
  overlap(operation.backward, 2 * core.kv);
  operation.forward_scratch += 2 * core.kv + 2 * core.q;
  operation.backward_scratch += 4 * core.kv;
}

// One all-to-all on the way in and one on the way out, each with a copy that puts the heads together.
void add_ulysses(Operation& operation, const OpContext& context, const Core& core) {
  const auto swap = [](Bytes bytes, Count tensors) {
    return StreamOps{Pointwise{4 * bytes, 2 * tensors},
                     CommOp{Collective::all_to_all, Axis::context, bytes / real(tensors), tensors}, Join{}};
  };
  const auto wrap = [](StreamOps& steps, const StreamOps& before, const StreamOps& after) {
    steps.insert(steps.begin(), before.begin(), before.end());
    steps.insert(steps.end(), after.begin(), after.end());
  };
  wrap(operation.forward, swap(core.q + core.kv, 3), swap(core.out, 1));
  wrap(operation.backward, swap(core.out, 1), swap(core.q + core.kv, 3));
  if (context.trains_weights) operation.saved += core.out;
}

}  // namespace

Operation attention_core(const OpContext& context, const Attention& attention) {
  const Core core = core_of(context, attention);
  const bool is_eager = context.stack.attention == AttentionKind::eager;
  Operation operation = is_eager ? eager(context, attention, core) : flash(context, attention, core);
  operation.name = "attention";
  operation.kind = OperationKind::attention;
  if (core.ring > 1) add_ring(operation, core);
  if (context.layout.cp > core.ring) add_ulysses(operation, context, core);
  return operation;
}

}  // namespace meshplan
