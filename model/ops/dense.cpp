// Linear layers outside a residual branch: those of an MLP, and the two ends of a vision tower.
#include "model/ops/parts.hpp"

namespace meshplan {

void add_part(Operations& operations, const OpContext& context, const Dense& dense) {
  const double elements = context.tokens * real(dense.outputs);
  const Bytes output = elements * context.storage.activation;
  const bool drops = dense.dropout && !context.stack.skips_dropout;
  for (Count copy = 0; copy < dense.copies; ++copy) {
    add_linear(operations, context,
               {.projections = {{copy == 0 ? "dense" : "other_dense", dense.outputs}},
                .inputs = dense.inputs,
                .tokens = context.tokens,
                .input = dense.follows_relu ? Input::saved : Input::unsaved,
                .bias = true,
                .full_precision = true,
                .raw = dense.raw});
    operations.push_back({.name = "relu",
                          .forward = {Pointwise{(drops ? 4 : 2) * output, drops ? 2 : 1}},
                          .backward = {Pointwise{(drops ? 5 : 3) * output, drops ? 2 : 1}},
                          .saved = output + (drops ? output + elements * kByte : Bytes()),
                          .forward_scratch = output,
                          .backward_scratch = 2 * output});
  }
}

void add_part(Operations& operations, const OpContext& context, const Patches& patches) {
  add_linear(
      operations, context,
      {.projections = {{"patches", context.hidden, 1, patches.adapted && context.lora.is_all_linear()}},
       .inputs = patches.inputs,
       .tokens = context.stream_tokens,
       .bias = patches.bias,
       .full_precision = true,
       .raw = true});
  if (patches.rows == 0) return;
  operations.push_back(residual(context, false));
  operations.back().parameters.push_back({.module = "positions",
                                          .rows = patches.rows,
                                          .columns = context.hidden,
                                          .trainable = context.trains_weights});
}

void add_part(Operations& operations, const OpContext& context, const Projector& projector) {
  const double tokens = context.tokens / real(projector.merged);
  for (std::size_t i = 1; i < projector.widths.size(); ++i) {
    const Count inputs = projector.widths[i - 1];
    if (i > 1) operations.push_back(gelu(tokens * real(inputs) * context.storage.activation));
    const bool adapted = projector.adapted && context.lora.is_all_linear();
    add_linear(operations, context,
               {.projections = {{"projector", projector.widths[i], 1, adapted}},
                .inputs = inputs,
                .tokens = tokens,
                .bias = projector.bias});
  }
}

}  // namespace meshplan
