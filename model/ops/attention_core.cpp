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
  double keys = 0;  // A whole sequence has this many, before any mask.
  Bytes q;
  Bytes out;
  Bytes kv;  // It holds both keys and values.
  Count ring = 1;
};

// SDPA is handed the mask as a tensor, and then makes every score.
bool is_masked(const OpContext& context, const Attention& attention) {
  if (context.stack.attention_mask || context.batch.has_padding) return true;
  const bool needs_sdpa = attention.needs_sdpa && !context.has_model_kernels();
  if (attention.selection || !attention.causal) return needs_sdpa;
  return (needs_sdpa || context.stack.masks_padding) && attention.window &&
         real(*attention.window) <= context.batch.lengths.row;
}

double pooled_keys(const Attention& attention, double seq_len) {
  return attention.compressed && attention.compressed->ratio ? seq_len / real(*attention.compressed->ratio)
                                                             : 0;
}

LocalAttention local_attention(const OpContext& context, const Attention& attention) {
  const BlockLayout& layout = context.layout;
  const bool ulysses = layout.cp_kind == ContextKind::ulysses;
  const Count head_shards = layout.tp * (ulysses ? layout.cp : 1);
  LocalAttention core{.heads = real(ceil_div(attention.heads, head_shards)),
                      .kv_heads = real(ceil_div(attention.kv_heads, head_shards)),
                      .ring = ulysses ? 1 : layout.cp};
  core.queries = context.seq_len / real(core.ring);
  const double row = context.batch.lengths.row;
  core.keys = attention.encoder_len ? real(*attention.encoder_len) : row + pooled_keys(attention, row);
  const Bytes head = context.sequences * core.queries * real(attention.head_dim) * context.storage.activation;
  core.q = core.heads * head;
  const double narrower = real(attention.value_dim()) / real(attention.head_dim);
  core.out = narrower * core.q;
  core.kv = (attention.compressed ? 1 : 1 + narrower) * core.kv_heads * head * (core.keys / row);
  return core;
}

// The mean over queries of the keys that the mask leaves.
double visible_keys(const Attention& attention, double seq_len) {
  if (attention.encoder_len) return real(*attention.encoder_len);
  const auto at_most = [](double most, double keys, bool chunked) {
    const double seen = std::min(keys, most);
    return seen - seen * (seen - 1) / (2 * (chunked ? seen : keys));
  };
  const double window = std::min(seq_len, attention.window ? real(*attention.window) : seq_len);
  if (!attention.causal) return window;
  const double chosen = attention.selection ? real(attention.selection->keys) : seq_len;
  const double pooled = pooled_keys(attention, seq_len);
  if (pooled > 0) return at_most(window, seq_len, false) + at_most(chosen, pooled, false);
  return at_most(std::min(window, chosen), seq_len, attention.chunked);
}

Operation flash(const OpContext& context, const Attention& attention, const LocalAttention& core) {
  const bool masked = is_masked(context, attention);
  const bool too_wide = attention.head_dim > kWidestFlashHead && !context.has_model_kernels();
  FlashAttention kernel{
      .heads = context.sequences * core.heads,
      .queries = core.queries,
      .keys =
          (masked ? core.keys : visible_keys(attention, context.batch.lengths.attended)) / real(core.ring),
      .head_dim = (attention.head_dim + attention.value_dim()) / 2,
      .kind = context.stack.attention,
      .dtype = working_dtype(context.precision),
      .launches = core.ring};
  // SDPA falls back on its memory-efficient kernel, which is assumed to run as the first FlashAttention does.
  // Where cuDNN stands for the third, it takes a mask itself.
  if (too_wide || (masked && kernel.kind != AttentionKind::flash3)) kernel.kind = AttentionKind::flash1;
  // That kernel needs shared keys and values repeated for each head, and saves the mask as numbers.
  const bool repeats = (masked || too_wide) && core.heads > core.kv_heads;
  const Bytes kv = repeats ? core.kv * (core.heads / core.kv_heads) : core.kv;
  const bool borrows = attention.key_values == KeyValues::borrowed && !repeats;
  const Bytes mask =
      masked ? context.sequences * core.queries * core.keys * context.storage.activation : Bytes();
  const Bytes log_sums = kernel.heads * core.queries * kFp32;
  const Bytes wide_q = core.q * (kFp32 / context.storage.activation);
  Operation operation{.forward = {kernel},
                      .saved = core.q + core.out + (borrows ? Bytes() : kv) + log_sums + mask,
                      .output = core.out + log_sums,
                      // The query's gradient is summed in fp32, and those of shared keys once for each head.
                      .backward_scratch = kFlashBackwardScratch * core.q + wide_q + kv,
                      .tensor = core.q};
  kernel.backward = true;
  operation.backward = {kernel, kFlashBackwardExtra.over(core.q + kv)};
  if (masked) operation.forward.emplace_back(kUnary.over(mask));
  if (repeats) {
    operation.forward.emplace_back(kFill.over(kv, 2));
    operation.backward.emplace_back(kReduce.over(kv, 2));
  }
  return operation;
}

Operation eager(const OpContext& context, const Attention& attention, const LocalAttention& core) {
  const Bytes activation = context.storage.activation;
  const double batch = context.sequences * core.heads;
  const double dim = real(attention.head_dim);
  const Dtype dtype = working_dtype(context.precision);
  const auto product = [&](double n, double k) {
    return Gemm{core.queries, n, k, dtype, activation, batch, 1, {}, !is_aligned(dim, dtype)};
  };
  const Gemm scores = product(core.keys, dim);
  const Gemm values = product(real(attention.value_dim()), core.keys);
  const Gemm weights = product(core.keys, real(attention.value_dim()));
  const Gemm queries = product(dim, core.keys);
  const auto transposed = [](Gemm gemm) {
    std::swap(gemm.m, gemm.k);
    return gemm;
  };
  const double count = batch * core.queries * core.keys;
  const Bytes square = count * activation;
  // Autocast runs any softmax in fp32.
  const Bytes wide = count * (attention.fp32_softmax || context.storage.autocast ? kFp32 : activation);
  Pointwise softmax = (attention.causal ? kFusedCausalSoftmax : kUnary).over(square);
  Pointwise softmax_backward = kBinary.over(square);
  Bytes inner = square;
  if (!context.fuses(Fusion::softmax)) {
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
  // Keys and values are repeated for each head, unless one sequence has a single head of them.
  const bool broadcasts = attention.compressed && context.sequences <= 1;
  const Bytes kv =
      broadcasts ? core.kv : (core.q + core.out) * real(core.ring) * (core.keys / context.batch.lengths.row);
  // Backward holds the gradients of q, k and v. Unless it is fused, the softmax holds both of its own, and on
  // CUDA the product of one with its output. What was saved after the softmax is gone by then.
  const Bytes capped = attention.softcap ? kSoftcap.saved * square : Bytes();
  const Bytes unfused = 3 * wide - (inner - wide - capped);
  return {.forward = {scores, softmax, values, copies},
          .backward = {copies, weights, transposed(values), softmax_backward, queries, transposed(queries)},
          .saved = core.q + core.out + kv + inner,
          .inner = inner,
          .output = core.out,
          .forward_scratch = square,
          .backward_scratch = kQkvTensors * core.q + (context.fuses(Fusion::softmax) ? square : unfused),
          .tensor = std::max(context.fuses(Fusion::softmax) ? square : wide, core.q)};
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
