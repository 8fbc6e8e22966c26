// What chooses and pools the keys of sparse attention.
#include <span>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// transformers holds every head's scores in fp32: as they are made, scaled and after their ReLU.
constexpr double kLiveIndexScores = 3;
constexpr double kLiveIndexQueries = 2.5;  // Half of each is rotated.
// It scales them, takes the ReLU and sums the heads.
constexpr KernelCount kIndexScores = 2 * kUnary + kReduce;
// Assumed: masking the summed scores, their top-k, and the mask that is made of it.
constexpr KernelCount kChooseKeys{.accesses = 8, .launches = 12};
// Assumed: joining, masking and scattering the values and gates into groups, their softmax and the weighted
// sum. In tensors of the values, it saves the values, and their weights in both dtypes.
constexpr Elementwise kPool{.forward = {.accesses = 24, .launches = 30},
                            .backward = {.accesses = 30, .launches = 25},
                            .saved = 4,
                            .forward_scratch = 6,
                            .backward_scratch = 6};

Operation index_scores(const OpContext& context, const KeySelection& selection, double keys) {
  const double heads = real(selection.heads);
  const Bytes summed = context.tokens * keys * kFp32;
  Operation operation{.name = "index"};
  if (context.has_model_kernels()) {
    // A kernel skips the half that is masked, and writes only the sum over heads.
    operation.forward = {Gemm{context.tokens * heads, keys / 2, real(selection.head_dim),
                              working_dtype(context.precision), kFp32 / heads}};
    operation.forward_scratch = summed;
  } else {
    // Autocast lowers the product, and so all that follows it.
    const Dtype dtype = context.storage.autocast ? working_dtype(context.precision) : Dtype::fp32;
    const Bytes scores = heads * context.tokens * keys * size_of(dtype);
    operation.forward = {Gemm{context.tokens * heads, keys, real(selection.head_dim), dtype, size_of(dtype)},
                         kIndexScores.over(scores)};
    // The queries are there as they were projected, rotated and joined.
    operation.forward_scratch =
        kLiveIndexScores * scores + context.activations(kLiveIndexQueries * heads * real(selection.head_dim));
  }
  operation.forward.emplace_back(kChooseKeys.over(summed));
  return operation;
}

}  // namespace

void add_compressor(Operations& operations, const OpContext& context, Count width, Count ratio,
                    bool overlaps) {
  // With overlap, each token is projected once for its own group and once for the next.
  const Count projected = overlaps ? 2 * width : width;
  for (const std::string_view name : {"pool_values", "pool_gate"})
    add_side_linear(operations, context, name, context.hidden, projected, Input::saved);
  operations.push_back(
      kPool.over("pool", context.stream_tokens * real(projected) * context.storage.activation));
  operations.back().parameters.push_back(
      context.whole_parameter("pool_positions", Role::bias, ratio, projected));
  const double pooled = context.stream_tokens / real(ratio) * real(width);
  operations.push_back(norm(context, "pool_norm", width, pooled, context.storage.activation));
}

void add_indexer(Operations& operations, const OpContext& context, const Attention& attention, Count q_rank) {
  if (!attention.selection || attention.selection->borrowed) return;
  const KeySelection& selection = *attention.selection;
  const auto first = std::ssize(operations);
  const Count ratio = attention.compressed ? attention.compressed->ratio.value_or(1) : 1;
  if (attention.compressed) {
    add_compressor(operations, context, selection.head_dim, ratio, /*overlaps=*/true);
  } else {
    add_side_linear(operations, context, "index_k", context.hidden, selection.head_dim, Input::saved);
    OpContext own = context;
    own.norm = {NormKind::layernorm, true};
    operations.push_back(norm(own, "index_norm", selection.head_dim,
                              context.stream_tokens * real(selection.head_dim), context.storage.activation));
  }
  add_side_linear(operations, context, "index_q", q_rank, selection.heads * selection.head_dim, Input::saved);
  add_side_linear(operations, context, "index_weights", context.hidden, selection.heads, Input::saved);
  operations.push_back(index_scores(context, selection, context.batch.lengths.row / real(ratio)));
  // Attention's own inputs are waiting: the queries, and of latent attention their unjoined parts, keys and
  // values.
  const Count waiting =
      attention.latent ? 3 * attention.head_dim + attention.value_dim() : attention.head_dim;
  operations.back().forward_scratch += context.activations(context.tp_share(attention.heads) * real(waiting));
  // Only indices leave the indexer, so the loss has no gradient for it.
  for (Operation& operation : std::span(operations).subspan(first)) {
    drop_backward(operation);
    leave_unused(operation, context);
  }
}

}  // namespace meshplan
