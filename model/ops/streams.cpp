// Several residual streams, and the embeddings that each layer has of its own.
#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// A weighted sum of streams is a product and a sum. Backward has a product for each factor, and sums one.
constexpr Elementwise kWeightedSum{
    .forward = kUnary + kReduce, .backward = kFill + kBinary + kReduce, .saved = 1};
// One small product mixes each token's streams, and the result is added to a tensor of their size.
constexpr Elementwise kMixStreams{.forward = kUnary + kFill + kBinary,
                                  .backward = kUnary + reads_writes(2, 0) + kUnary + kReduce + kBinary,
                                  .forward_scratch = 3,
                                  .backward_scratch = 3};
// x * target / sqrt(mean(x^2)) saves x and the numerator.
constexpr Elementwise kRescale{
    .forward = 3 * kUnary + kReduce, .backward = 4 * kUnary + 3 * kBinary, .saved = 2};
// Each of Sinkhorn's iterations sums, adds and divides along rows and along columns. Backward is assumed to
// launch twice as many kernels.
constexpr Count kSinkhornLaunches = 6;

// A linear layer that is a bare matrix, which LoRA does not find, reads all streams in fp32.
void add_weights(Operations& operations, const OpContext& context, Count outputs, Count scales) {
  const Count inputs = context.streams * context.hidden;
  const double elements = real(context.streams) * context.stream_elements();
  OpContext own = context;
  own.norm.scaled = false;
  operations.push_back(norm(own, "streams_norm", inputs, elements, context.storage.residual));
  if (!context.fused && !context.storage.autocast) own.storage.activation = kFp32;
  add_linear(operations, own,
             {.projections = {{"streams", outputs}},
              .inputs = inputs,
              .tokens = context.stream_tokens,
              .bias = true,
              .full_precision = true});
  operations.back().parameters.push_back(context.whole_parameter("streams", Role::scale, scales));
  operations.push_back(kWeightedSum.over("weigh", context.carried()));
}

void add_sinkhorn(Operations& operations, const OpContext& context, Count iterations) {
  const Count launches = context.fused ? 1 : kSinkhornLaunches * iterations;
  const Bytes matrices = context.stream_tokens * real(context.streams * context.streams) * kFp32;
  operations.push_back({.name = "sinkhorn",
                        .forward = {kUnary.over(matrices, launches)},
                        .backward = {kUnary.over(matrices, 2 * launches)},
                        .saved = context.fused ? matrices : real(2 * iterations) * matrices});
}

// A token's own coefficients come from a norm and two small linear layers. A layer's two steps share the
// first.
void add_coefficients(Operations& operations, const OpContext& context, Count outputs, bool owns_router) {
  const std::size_t first = operations.size();
  operations.push_back(stream_norm(context, "streams_norm"));
  add_side_linear(operations, context, "streams_router", context.hidden, context.streams, Input::normed);
  for (std::size_t i = first; i < operations.size() && !owns_router; ++i) operations[i].parameters.clear();
  add_side_linear(operations, context, "streams", context.streams, outputs);
}

}  // namespace

void add_part(Operations& operations, const OpContext& context, const StreamStep& step) {
  const Count count = context.streams;
  const Bytes one = context.stream_elements() * context.storage.residual;
  switch (step.kind) {
    case StreamStep::Kind::copy:
      operations.push_back(
          Elementwise{.forward = kFill, .backward = kReduce}.over("streams", context.carried()));
      break;
    case StreamStep::Kind::weigh:
      // Each stream has a weight on the way in, one on the way out, and one for each stream that it mixes
      // with.
      add_weights(operations, context, (2 + count) * count, /*scales=*/3);
      add_sinkhorn(operations, context, step.iterations);
      break;
    case StreamStep::Kind::spread:
      operations.push_back(kMixStreams.over("spread", context.carried()));
      operations.back().saved = context.stream_elements() * context.storage.activation;
      break;
    case StreamStep::Kind::sum: add_weights(operations, context, count, /*scales=*/1); break;
    case StreamStep::Kind::project:
      for (Count i = 1; i < count; ++i) {
        add_side_linear(operations, context, "streams", context.hidden, context.hidden, Input::normed);
        operations.push_back(kRescale.over("rescale", one));
      }
      break;
    case StreamStep::Kind::predict:
      add_coefficients(operations, context, count * count, /*owns_router=*/true);
      operations.push_back(kMixStreams.over("predict", context.carried()));
      operations.back().saved = context.carried();
      if (context.storage.residual > context.storage.activation) {
        // The product saves a cast copy. A norm of fp32 saves a view, which keeps all streams and all guesses
        // alive.
        operations.back().saved += context.carried() * (1 + context.storage.activation / kFp32) - 2 * one;
      }
      break;
    case StreamStep::Kind::correct:
      add_coefficients(operations, context, count, /*owns_router=*/false);
      // The error is repeated for each stream, and saved so.
      operations.push_back(kMixStreams.over("correct", context.carried()));
      operations.back().saved = context.carried();
      break;
  }
}

void add_part(Operations& operations, const OpContext& context, const LayerEmbeddings& embeddings) {
  const Count width = embeddings.layers * embeddings.width;
  OpContext wide = context;
  wide.hidden = width;
  add_part(operations, wide, Embedding{.vocab = embeddings.vocab});
  add_side_linear(operations, context, "layer_inputs", context.hidden, width, Input::normed);
  const double elements = context.stream_tokens * real(width);
  operations.push_back(
      norm(context, "layer_inputs_norm", embeddings.width, elements, context.storage.activation));
  // The sum stays until backward ends, whatever is recomputed. Each layer's slice has a gradient of its whole
  // size.
  constexpr Elementwise kScaledSum{.forward = kBinary + 3 * kUnary, .backward = 3 * kUnary, .saved = 1};
  Operation& sum =
      operations.emplace_back(kScaledSum.over("layer_inputs", elements * context.storage.residual));
  sum.backward.emplace_back((kFill + kBinary).over(real(embeddings.layers) * sum.saved, embeddings.layers));
}

void add_part(Operations& operations, const OpContext& context, const NarrowBranch& branch) {
  // A branch without a gate reads what attention's projections have saved.
  add_side_linear(operations, context, "narrow", context.hidden, branch.width,
                  branch.gates_layer_input ? Input::normed : Input::saved);
  if (branch.gates_layer_input) {
    operations.push_back(
        eager_gate(2).over("gate", context.stream_tokens * real(branch.width) * context.storage.activation));
  }
  add_side_linear(operations, context, "widen", branch.width, context.hidden);
  close_branch(operations, context, Norms::output, "branch_norm", false);
}

}  // namespace meshplan
