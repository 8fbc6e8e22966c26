// The two ends of a model: the embedding, and the head with its loss.
#include <algorithm>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// BERT's share of masked tokens (Devlin et al., 2018).
constexpr double kMaskedShare = 0.15;

Operation loss(const OpContext& context, LossKernel kernel, double tokens, double vocab) {
  const Bytes narrow = tokens * vocab * context.storage.activation;
  const Bytes wide = tokens * vocab * kFp32;
  const Bytes cast = narrow == wide ? Bytes() : narrow + wide;
  Operation operation;
  switch (kernel) {
    case LossKernel::upcast:
      operation = {.forward = {Pointwise{cast + 3 * wide, 6}},
                   .backward = {Pointwise{cast + 4 * wide, 6}},
                   .saved = wide,
                   .forward_scratch = std::max(cast, wide),
                   .backward_scratch = 2 * wide};
      break;
    case LossKernel::in_place:
      operation = {.forward = {Pointwise{cast + 8 * wide, 18}},
                   .backward = {Pointwise{cast + 2 * wide, 8}},
                   .saved = wide,
                   .forward_scratch = narrow,
                   .backward_scratch = narrow};
      break;
    case LossKernel::streaming:
      operation = {
          .forward = {Pointwise{narrow, 3}}, .backward = {Pointwise{2 * narrow, 2}}, .saved = narrow};
      break;
    case LossKernel::chunked: {
      // Forward already makes the gradients of the input and the matrix. A chunk is as large as that input.
      const Bytes input = tokens * real(context.hidden) * context.storage.activation;
      const Bytes matrix = vocab * real(context.hidden) * context.storage.gradient;
      const Count chunks = std::max<Count>(1, static_cast<Count>(narrow / input));
      // Each chunk adds a whole gradient of the matrix to the running one.
      const Bytes sums = context.trains_weights ? 3 * real(chunks) * matrix : Bytes();
      operation = {.forward = {Pointwise{3 * narrow + sums, 5 * chunks}},
                   .backward = {Pointwise{2 * input}},
                   .saved = input + (context.trains_weights ? matrix : Bytes()),
                   .forward_scratch = 2 * input};
    }
  }
  operation.name = "loss";
  operation.kind = OperationKind::loss;
  // Each rank holds a slice of the vocabulary: they agree on the maximum, the target's logit and the sum.
  add_comm(operation.forward, {Collective::all_reduce, Axis::tensor, tokens * kFp32, 3}, context.layout.tp);
  return operation;
}

// On every rank whole, and never quantised.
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
    operations.push_back(gelu(elements * context.storage.activation));
  }
  if (head.transform == Transform::normed) {
    operations.push_back(norm(context, "transform_norm", context.hidden, elements, context.storage.residual));
  }
  if (head.width)
    add_small_linear(operations, context, {"project_out", *head.width}, context.hidden, tokens, false);
}

// A division, a tanh that saves its result, and a product.
Operation softcap(Bytes logits) {
  return {.name = "softcap",
          .kind = OperationKind::loss,
          .forward = {Pointwise{6 * logits, 3}},
          .backward = {Pointwise{7 * logits, 3}},
          .saved = logits,
          .forward_scratch = 2 * logits,
          .backward_scratch = 2 * logits};
}

}  // namespace

void add_part(Operations& operations, const OpContext& context, const Embedding& embedding) {
  const Count hidden = context.hidden;
  const Parameter table{.module = "embedding",
                        .rows = embedding.vocab,
                        .columns = embedding.width.value_or(hidden),
                        .split = Split::rows,
                        .shards = context.layout.tp,
                        .trainable = context.trains_weights,
                        .tie = embedding.tied && context.layout.copies_tied_table ? Tie::copied : Tie::none};
  const Bytes rows = context.tokens * real(hidden) * context.storage.residual;
  Operation operation{.name = "embedding", .parameters = {table}, .forward = {Pointwise{2 * rows, 2}}};
  if (context.trains_weights) {
    // The gradient is a whole table, zeroed first. A tied head's is a second, and their sum a third.
    const Bytes dense = context.accumulates_in_place ? Bytes() : table.elements() * context.storage.gradient;
    const bool sums = embedding.tied && table.tie == Tie::none;
    operation.backward = {Pointwise{3 * rows + (sums ? 4 : 1) * dense, 8}};
    operation.backward_scratch = sums ? dense : Bytes();
  }
  add_stream_reduce(operation, context);
  const auto add_table = [&](std::string_view name, Count count, Count width) {
    if (count == 0) return;
    operation.parameters.push_back(
        {.module = name, .rows = count, .columns = width, .trainable = context.trains_weights});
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
    operations.push_back(softcap(tokens * vocab * context.storage.activation));
  }
  operations.push_back(loss(context, kernel, tokens, vocab));
}

}  // namespace meshplan
