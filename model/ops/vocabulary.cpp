// The two ends of a model: the embedding, and the head with its loss.
#include <algorithm>

#include "model/ops/loss.hpp"

namespace meshplan {
namespace {

// BERT masks this share of its tokens (Devlin et al., 2018).
constexpr double kMaskedShare = 0.15;

// Assumed: a lookup copies its rows, and its backward sorts the indices before it adds up the rows.
constexpr KernelCount kLookup{.accesses = 2, .launches = 2};
constexpr KernelCount kLookupBackward{.accesses = 3, .launches = 8};

bool saves(const OpContext& context, SavedModule module) {
  return context.adapts && context.lora.modules_to_save[module];
}

// PEFT raises adapters to fp32, but not the modules that it saves. Sharding needs one dtype for all.
bool keeps_dtype(const OpContext& context) {
  return context.stack.peft && context.stack.master == MasterWeights::autocast;
}

// PEFT trains a copy of a module's first parameter, and keeps the frozen one, which goes last.
void keep_original(Operation& operation, const OpContext& context) {
  Parameter original = operation.parameters.front();
  original.trainable = false;
  operation.parameters.front().trainable = true;
  if (keeps_dtype(context))
    operation.parameters.front().narrowing = context.storage.frozen / context.storage.weight;
  operation.parameters.push_back(std::move(original));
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
  const bool is_saved = saves(context, SavedModule::embedding);
  if (is_saved) {
    keep_original(operation, context);
    operation.parameters.front().tie = Tie::none;
  }
  if (context.trains_weights || is_saved) {
    // The gradient is a whole table, zeroed first. A tied head's is a second, and their sum a third.
    const Bytes dense = context.accumulates_in_place ? Bytes() : table.elements() * context.storage.gradient;
    const bool sums = embedding.tied && table.tie == Tie::none && !is_saved;
    Pointwise backward = kLookupBackward.over(rows);
    backward.traffic += (sums ? kFill + kBinary : kFill).accesses * dense;
    operation.backward = {backward};
    // Autograd sums in place unless the head's gradient is a view, as that of a plain product is.
    const bool in_place = context.stack.fused_loss || context.storage.casts_weights;
    operation.backward_scratch = sums && !in_place ? dense : Bytes();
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
  const double tokens =
      scores_all ? context.scored_share * context.tokens : std::max(1.0, kMaskedShare * context.tokens);
  add_transform(operations, context, head, tokens);
  LossKernel kernel =
      context.stack.fused_loss ? context.stack.fused_loss_kernel : context.stack.plain_loss_kernel;
  if (kernel == LossKernel::deferred && (context.layout.tp > 1 || head.bias)) kernel = LossKernel::streaming;
  OpContext own = context;
  if (!head.upcasts && !context.storage.autocast && !own.stack.logits_dtype)
    own.stack.logits_dtype = FloatWidth::bf16;
  const bool is_saved = saves(context, SavedModule::head);
  if (is_saved) own.trains_weights = true;
  // A tiled loss casts each tile of the matrix as it comes to it, and keeps none.
  if (kernel == LossKernel::tiled) own.storage.casts_weights = own.storage.autocast = false;
  if (is_saved && keeps_dtype(context)) own.storage.casts_weights = false;
  add_linear(operations, own,
             {.projections = {{"head", head.vocab, context.layout.tp}},
              .inputs = hidden,
              .tokens = tokens,
              .split = Split::rows,
              .input = Input::normed,
              .bias = head.bias,
              .full_precision = true});
  Operation& projection = operations.back();
  const double vocab = real(projection.parameters.front().local_rows());
  if (is_saved) keep_original(projection, context);
  // What PEFT copies is tied to nothing.
  Parameter& matrix = is_saved ? projection.parameters.back() : projection.parameters.front();
  if (head.tied) matrix.tie = context.layout.copies_tied_table ? Tie::copied : Tie::borrowed;
  fuse_with_loss(projection, own, kernel, tokens, vocab);
  if (head.softcap && !context.stack.fused_loss) {
    operations.push_back(kSoftcap.over("softcap", tokens * vocab * context.storage.activation));
    operations.back().kind = OperationKind::loss;
  }
  operations.push_back(vocabulary_loss(own, kernel, tokens, vocab));
}

}  // namespace meshplan
