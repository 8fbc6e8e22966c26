// A traced block at another batch size.
#include <algorithm>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

StreamOps kernels_of(const TracedPass& pass, const OpContext& context, bool backward) {
  const Dtype working = working_dtype(context.precision);
  StreamOps ops;
  for (TracedProduct product : pass.products) {
    const double scale = product.batched == Batched::nothing ? 1 : context.sequences;
    product.size(product.batched) *= scale;
    const Dtype dtype = product.full_precision && size_of(working) < kFp32 ? Dtype::fp32 : working;
    Gemm gemm{product.m, product.n, product.k, dtype, size_of(dtype), product.batch};
    if (product.traffic) gemm.traffic = *product.traffic * scale;
    ops.emplace_back(gemm);
  }
  for (const TracedAttention& kernel : pass.attention) {
    // The script ran a fused kernel, and its memory is that kernel's, whichever the job names.
    const AttentionKind kind = kernel.memory_efficient
                                   ? AttentionKind::flash1
                                   : std::max(AttentionKind::flash1, context.stack.attention);
    ops.emplace_back(FlashAttention{kernel.heads * context.sequences, kernel.queries, kernel.keys,
                                    kernel.head_dim, kind, working, backward});
  }
  if (pass.launches > 0)
    ops.emplace_back(Pointwise{pass.traffic * context.sequences + pass.fixed_traffic, pass.launches});
  return ops;
}

void add_traced_parameter(Operation& operation, const TracedParameter& traced, const OpContext& context) {
  Parameter parameter = context.whole_parameter(
      operation.name, traced.columns > 1 ? Role::matrix : Role::scale, traced.rows, traced.columns);
  parameter.trainable = parameter.trainable && traced.trainable;
  parameter.quantised = traced.quantised;
  if (traced.tied) parameter.tie = Tie::borrowed;
  operation.parameters.push_back(parameter);
  const Storage& storage = context.storage;
  if (!storage.casts_weights || !parameter.trainable || operation.kind != OperationKind::linear) return;
  const Pointwise cast = cast_kernel(parameter.elements() * kFp32, parameter.elements() * storage.activation);
  operation.forward.emplace_back(cast);
  operation.backward.emplace_back(cast);
  operation.saved += parameter.elements() * storage.activation;
}

}  // namespace

void add_part(Operations& operations, const OpContext& context, const Traced& traced) {
  const double samples = context.sequences;
  for (const TracedOperation& row : traced.operations) {
    const OperationKind plain = row.forward.products.empty() ? OperationKind::other : OperationKind::linear;
    Operation operation{.name = row.name,
                        .kind = row.forward.attention.empty() ? plain : OperationKind::attention,
                        .forward = kernels_of(row.forward, context, false),
                        .backward = kernels_of(row.backward, context, true),
                        .saved = row.saved * samples,
                        .output = row.output * samples,
                        .forward_scratch = row.forward.scratch * samples,
                        // Every block's footprint has the gradient of its stream already.
                        .backward_scratch = std::max(Bytes(), row.backward.scratch - traced.input) * samples};
    if (row.holds_logits && row.parameters.empty()) operation.kind = OperationKind::loss;
    if (context.storage.casts_weights && row.autocast_traffic > Bytes()) {
      operation.forward.emplace_back(Pointwise{row.autocast_traffic * samples, 0});
      operation.backward.emplace_back(Pointwise{row.autocast_traffic * samples, 0});
    }
    if (context.storage.casts_weights) operation.saved += row.autocast_saved * samples;
    for (const TracedParameter& parameter : row.parameters)
      add_traced_parameter(operation, parameter, context);
    operations.push_back(std::move(operation));
  }
}

}  // namespace meshplan
