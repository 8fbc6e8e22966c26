// The two ends of a model: the embedding, and the head with its loss.
#include <algorithm>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// BERT masks this share of its tokens (Devlin et al., 2018).
constexpr double kMaskedShare = 0.15;

// The accesses of a loss are to its logits, and all of the launches are assumed.
// PyTorch's log-softmax reads twice and writes once. Backward fills a gradient and takes it back through
// that.
constexpr KernelCount kUpcastLoss{.accesses = 3, .launches = 5};
constexpr KernelCount kUpcastLossBackward{.accesses = 4, .launches = 5};
// Megatron's takes a maximum and a sum, and subtracts, exponentiates and divides in place. Backward scales.
constexpr KernelCount kInPlaceLoss{.accesses = 8, .launches = 17};
constexpr KernelCount kInPlaceLossBackward{.accesses = 2, .launches = 7};
// A streaming loss reads the logits in forward, and overwrites them in backward.
constexpr KernelCount kStreamingLoss{.accesses = 1, .launches = 3};
constexpr KernelCount kStreamingLossBackward{.accesses = 2, .launches = 2};
// A chunked loss does both in forward, with these launches for each chunk.
constexpr KernelCount kChunkedLoss = kStreamingLoss + kStreamingLossBackward;
// Each rank holds a slice of the vocabulary, so they agree on the maximum, the target's logit and the sum.
constexpr Count kLossReductions = 3;

// Assumed: a lookup copies its rows, and its backward sorts the indices before it adds up the rows.
constexpr KernelCount kLookup{.accesses = 2, .launches = 2};
constexpr KernelCount kLookupBackward{.accesses = 3, .launches = 8};

Operation loss(const OpContext& context, LossKernel kernel, double tokens, double vocab) {
  const Bytes narrow = tokens * vocab * context.storage.activation;
  const Bytes wide = tokens * vocab * kFp32;
  const Pointwise cast = cast_kernel(narrow, wide);
  Operation operation;
  switch (kernel) {
    case LossKernel::upcast:
      // Backward holds the gradients of the log-softmax and of the logits.
      operation = {.forward = {cast + kUpcastLoss.over(wide)},
                   .backward = {cast + kUpcastLossBackward.over(wide)},
                   .saved = wide,
                   .forward_scratch = std::max(cast.traffic, wide),
                   .backward_scratch = 2 * wide};
      break;
    case LossKernel::in_place:
      operation = {.forward = {cast + kInPlaceLoss.over(wide)},
                   .backward = {cast + kInPlaceLossBackward.over(wide)},
                   .saved = wide,
                   .forward_scratch = narrow,
                   .backward_scratch = narrow};
      break;
    case LossKernel::streaming:
      operation = {.forward = {kStreamingLoss.over(narrow)},
                   .backward = {kStreamingLossBackward.over(narrow)},
                   .saved = narrow};
      break;
    case LossKernel::chunked: {
      // Forward already makes the gradients of the input and the matrix. A chunk is as large as that input.
      const Bytes input = tokens * real(context.hidden) * context.storage.activation;
      const Bytes matrix =
          context.trains_weights ? vocab * real(context.hidden) * context.storage.gradient : Bytes();
      const Count chunks = std::max<Count>(1, static_cast<Count>(narrow / input));
      // Each chunk adds a whole gradient of the matrix to the running one, and holds its logits and their
      // gradient.
      Pointwise forward = kChunkedLoss.over(narrow, chunks);
      forward.traffic += kBinary.accesses * real(chunks) * matrix;
      operation = {.forward = {forward},
                   .backward = {kUnary.over(input)},
                   .saved = input + matrix,
                   .forward_scratch = 2 * input};
    }
  }
  operation.name = "loss";
  operation.kind = OperationKind::loss;
  add_comm(operation.forward, {Collective::all_reduce, Axis::tensor, tokens * kFp32, kLossReductions},
           context.layout.tp);
  return operation;
}

// It is whole on every rank, and never quantised.
void add_small_linear(Operations& operations, const OpContext& context, Projection projection, Count inputs,
                      double tokens, bool bias) {
  // Over features, a ReLU has saved the input.
  const Input input = context.model->sample == SampleKind::features ? Input::saved : Input::normed;
  projection.adapted = context.lora.is_all_linear();
  add_linear(operations, context, {{projection}, inputs, tokens, Split::none, input, bias, true});
}

void add_transform(Operations& operations, const OpContext& context, const Head& head, double tokens) {
  const double elements = tokens * real(context.hidden);
  if (head.transform != Transform::none) {
    add_small_linear(operations, context, {"transform", context.hidden}, context.hidden, tokens,
                     head.transform_bias);
    operations.push_back(kActivation.over("activation", elements * context.storage.activation));
  }
  if (head.transform == Transform::normed) {
    operations.push_back(norm(context, "transform_norm", context.hidden, elements, context.storage.residual));
  }
  if (head.width)
    add_small_linear(operations, context, {"project_out", *head.width}, context.hidden, tokens, false);
}

}  // namespace

void add_part(Operations& operations, const OpContext& context, const Embedding& embedding) {
  const Count hidden = context.hidden;
  Parameter table =
      context.split_parameter("embedding", Role::matrix, embedding.vocab, embedding.width.value_or(hidden));
  if (embedding.tied && context.layout.copies_tied_table) table.tie = Tie::copied;
  const Bytes rows = context.tokens * real(hidden) * context.storage.residual;
  Operation operation{.name = "embedding", .parameters = {table}, .forward = {kLookup.over(rows)}};
  if (context.trains_weights) {
    // The gradient is a whole table, zeroed first. A tied head's is a second, and their sum a third.
    const Bytes dense = context.accumulates_in_place ? Bytes() : table.elements() * context.storage.gradient;
    const bool sums = embedding.tied && table.tie == Tie::none;
    Pointwise backward = kLookupBackward.over(rows);
    backward.traffic += (sums ? kFill + kBinary : kFill).accesses * dense;
    operation.backward = {backward};
    operation.backward_scratch = sums ? dense : Bytes();
  }
  add_stream_reduce(operation, context);
  const auto add_table = [&](std::string_view name, Count count, Count width) {
    if (count > 0) operation.parameters.push_back(context.whole_parameter(name, Role::matrix, count, width));
  };
  add_table("positions", embedding.positions + embedding.spare_rows, hidden);
  add_table("position_biases", embedding.position_biases, 1);
  operations.push_back(std::move(operation));
  if (embedding.width) {
    add_small_linear(operations, context, {"project_in", hidden}, *embedding.width, context.stream_tokens,
                     false);
  }
  if (embedding.positions > 0 || embedding.dropout)
    operations.push_back(residual(context, embedding.dropout));
}

void add_part(Operations& operations, const OpContext& context, const Head& head) {
  const Count hidden = head.width.value_or(context.hidden);
  if (head.norm) operations.push_back(stream_norm(context, "final_norm"));
  if (head.kind == HeadKind::classifier) {
    add_transform(operations, context, head, context.sequences);
    add_small_linear(operations, context, {"classifier", head.vocab}, hidden, context.sequences, head.bias);
    OpContext whole = context;
    whole.layout.tp = 1;
    operations.push_back(loss(whole, LossKernel::upcast, context.sequences, real(head.vocab)));
    return;
  }
  const bool scores_all = head.kind == HeadKind::lm || head.all_logits;
  const double tokens = scores_all ? context.tokens : std::max(1.0, kMaskedShare * context.tokens);
  add_transform(operations, context, head, tokens);
  add_linear(operations, context,
             {.projections = {{"head", head.vocab, context.layout.tp}},
              .inputs = hidden,
              .tokens = tokens,
              .split = Split::rows,
              .input = Input::normed,
              .bias = head.bias,
              .full_precision = true});
  Operation& projection = operations.back();
  Parameter& matrix = projection.parameters.front();
  if (head.tied) matrix.tie = context.layout.copies_tied_table ? Tie::copied : Tie::borrowed;
  const LossKernel kernel =
      context.stack.fused_loss ? context.stack.fused_loss_kernel : context.stack.plain_loss_kernel;
  if (kernel == LossKernel::chunked) {
    projection.forward_scratch -= projection.output;
    projection.backward_scratch -= projection.output;
  }
  const double vocab = real(matrix.local_rows());
  if (head.softcap && !context.stack.fused_loss) {
    operations.push_back(kSoftcap.over("softcap", tokens * vocab * context.storage.activation));
    operations.back().kind = OperationKind::loss;
  }
  operations.push_back(loss(context, kernel, tokens, vocab));
}

}  // namespace meshplan
