// Linear layers outside a residual branch: those of an MLP, and the two ends of a vision tower.
#include "model/ops/parts.hpp"

namespace meshplan {

void add_part(Operations& operations, const OpContext& context, const Dense& dense) {
  // Both kernels save their output. The mask's traffic is left out.
  constexpr Elementwise kReluDropout{.forward = 2 * kUnary, .backward = kBinary + kUnary, .saved = 2};
  const bool drops = context.drops(dense.dropout);
  for (Count copy = 0; copy < dense.copies; ++copy) {
    add_linear(operations, context,
               {.projections = {{copy == 0 ? "dense" : "other_dense", dense.outputs}},
                .inputs = dense.inputs,
                .tokens = context.tokens,
                .input = dense.follows_relu ? Input::saved : Input::unsaved,
                .bias = true,
                .full_precision = true,
                .raw = dense.raw});
    operations.push_back(
        (drops ? kReluDropout : kActivation).over("relu", context.activations(real(dense.outputs))));
    if (drops) operations.back().saved += context.tokens * real(dense.outputs) * kMaskElement;
  }
}

void add_part(Operations& operations, const OpContext& context, const Patches& patches) {
  const bool adapted = patches.adapted && context.lora.is_all_linear();
  add_linear(operations, context,
             {.projections = {{"patches", context.hidden, 1, adapted}},
              .inputs = patches.inputs,
              .tokens = context.stream_tokens,
              .bias = patches.bias,
              .full_precision = true,
              .raw = true});
  if (patches.rows == 0) return;
  operations.push_back(residual(context, false));
  operations.back().parameters.push_back(
      context.whole_parameter("positions", Role::matrix, patches.rows, context.hidden));
}

void add_part(Operations& operations, const OpContext& context, const Projector& projector) {
  const double tokens = context.tokens / real(projector.merged);
  if (projector.norm) {
    OpContext own = context;
    own.norm = *projector.norm;
    const Count width = projector.widths.front();
    operations.push_back(norm(own, "projector_norm", width, tokens * real(width), context.storage.residual));
  }
  for (std::size_t i = 1; i < projector.widths.size(); ++i) {
    const Count inputs = projector.widths[i - 1];
    if (i > 1)
      operations.push_back(
          kActivation.over("activation", tokens * real(inputs) * context.storage.activation));
    const bool adapted = projector.adapted && context.lora.is_all_linear();
    add_linear(operations, context,
               {.projections = {{"projector", projector.widths[i], 1, adapted}},
                .inputs = inputs,
                .tokens = tokens,
                .bias = projector.bias});
  }
}

}  // namespace meshplan
