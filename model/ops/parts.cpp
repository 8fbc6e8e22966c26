#include "model/ops/parts.hpp"

namespace meshplan {

OpContext::OpContext(const BlockInputs& inputs, const Module& module, const Phase& phase)
    : BlockInputs(inputs),
      model(module.architecture.get()),
      hidden(model->hidden),
      norm(model->norm),
      fused(stack.fused_kernels),
      trains_weights(module.trained && method == Method::full),
      adapts(module.trained && !trains_weights),
      accumulates_in_place(stack.gradients == GradientStore::fused),
      sequences(real(batch.sequences * phase.sequences)),
      seq_len(real(batch.seq_len)),
      tokens(sequences * seq_len / real(layout.cp)),
      stream_tokens(layout.sequence_parallel ? tokens / real(layout.tp) : tokens) {
  // A frozen module is loaded in the dtype that it computes in, whatever the trained one is held in.
  if (!module.trained) storage.frozen = storage.quantised = storage.residual = storage.activation;
}

OpContext OpContext::on(const Stream& stream) const {
  OpContext other = *this;
  other.layout.tp = other.layout.cp = 1;
  other.layout.sequence_parallel = false;
  other.hidden = stream.width;
  other.norm = stream.norm;
  other.grid = stream.grid;
  other.seq_len = stream.kind == Stream::Kind::samples ? 1 : real(stream.grid.positions(batch.image));
  if (stream.kind == Stream::Kind::tower) {
    other.sequences *= real(batch.images);
    if (freeze_vision) other.trains_weights = other.adapts = false;
  } else {
    // No fp32 embedding starts this stream, so autocast leaves it in 16 bits.
    other.storage.residual = storage.activation;
  }
  other.tokens = other.stream_tokens = other.sequences * other.seq_len;
  return other;
}

Operation norm(const OpContext& context, std::string_view name, Count width, double elements, Bytes dtype) {
  const Norm& kind = context.norm;
  Operation operation{.name = name, .output = elements * dtype};
  operation.parameters.push_back(
      {.module = name, .role = Role::scale, .rows = width, .trainable = context.trains_weights});
  if (kind.bias) {
    operation.parameters.push_back(
        {.module = name, .role = Role::bias, .rows = width, .trainable = context.trains_weights});
  }
  const Bytes tensor = elements * dtype;
  const Bytes for_scale = context.trains_weights ? tensor : Bytes();
  if (context.fused || kind.kind == NormKind::layernorm) {
    operation.forward = {Pointwise{2 * tensor}};
    operation.backward = {Pointwise{3 * tensor + 2 * for_scale, 3}};
    operation.saved = tensor;
    operation.backward_scratch = 2 * tensor;
    return operation;
  }
  // RMSNorm as a formula: raise to fp32, square, mean, scale, cast back, multiply by the weight.
  const Bytes wide = elements * kFp32;
  const Bytes cast = dtype == kFp32 ? Bytes() : tensor + wide;
  operation.forward = {Pointwise{2 * cast + 5 * wide + 2 * tensor, 8}};
  operation.backward = {Pointwise{2 * cast + 17 * wide + 2 * tensor + 4 * for_scale, 15}};
  operation.saved = wide + for_scale * (kind.scales_in_fp32 ? kFp32 / dtype : 1);
  operation.forward_scratch = wide + tensor;
  operation.backward_scratch = 4 * wide;
  return operation;
}

Operation stream_norm(const OpContext& context, std::string_view name) {
  return norm(context, name, context.hidden, context.stream_elements(), context.storage.residual);
}

Operation residual(const OpContext& context, bool dropout) {
  dropout = dropout && !context.stack.skips_dropout;
  const double elements = context.stream_elements();
  const Bytes sum = elements * (2 * context.storage.residual + context.storage.activation);
  const Bytes mask = dropout ? elements * kByte : Bytes();
  const Bytes dropped = dropout ? 2 * elements * context.storage.activation : Bytes();
  const bool own_kernel = dropout && !context.fused;
  return {.name = "residual",
          .forward = {Pointwise{sum + mask + (own_kernel ? dropped : Bytes()), own_kernel ? 2 : 1}},
          .backward = {Pointwise{sum + mask + dropped, dropout ? 2 : 1}},
          .saved = mask,
          .forward_scratch = sum};
}

Operation gelu(Bytes tensor) {
  return {.name = "activation",
          .forward = {Pointwise{2 * tensor}},
          .backward = {Pointwise{3 * tensor}},
          .saved = tensor,
          .forward_scratch = tensor,
          .backward_scratch = 2 * tensor};
}

void add_part(Operations& operations, const OpContext& context, const Norm& kind) {
  OpContext own = context;
  own.norm = kind;
  operations.push_back(stream_norm(own, "norm"));
}

void open_branch(Operations& operations, const OpContext& context, Norms norms, std::string_view name) {
  if (norms == Norms::input || norms == Norms::both) operations.push_back(stream_norm(context, name));
}

void close_branch(Operations& operations, const OpContext& context, Norms norms, std::string_view name,
                  bool dropout) {
  if (norms == Norms::output || norms == Norms::both) {
    operations.push_back(
        norm(context, name, context.hidden, context.stream_elements(), context.storage.activation));
  }
  operations.push_back(residual(context, dropout));
  if (norms == Norms::sum) operations.push_back(stream_norm(context, name));
}

void add_comm(StreamOps& steps, const CommOp& exchange, Count ranks) {
  if (ranks == 1) return;
  steps.emplace_back(exchange);
  steps.emplace_back(Join{});
}

void add_stream_reduce(Operation& operation, const OpContext& context) {
  const Bytes whole = context.tokens * real(context.hidden) * context.storage.activation;
  const Collective sum =
      context.layout.sequence_parallel ? Collective::reduce_scatter : Collective::all_reduce;
  add_comm(operation.forward, {sum, Axis::tensor, whole}, context.layout.tp);
  if (context.layout.sequence_parallel) {
    const StreamOps gather{CommOp{Collective::all_gather, Axis::tensor, whole}, Join{}};
    operation.backward.insert(operation.backward.begin(), gather.begin(), gather.end());
  }
}

}  // namespace meshplan
