#include "model/ops/parts.hpp"

#include <algorithm>
#include <utility>

namespace meshplan {
namespace {

// The fp32 part of transformers' RMSNorm is x * rsqrt(mean(x^2) + epsilon).
constexpr KernelCount kEagerRms = 2 * kUnary + kReduce + 2 * kTinyKernel;
// The product takes two kernels and a sum, the mean a fill, and the square three. Then the two gradients are
// added. PyTorch launches one more tiny kernel than is counted here.
constexpr KernelCount kEagerRmsBackward =
    (kUnary + kBinary + kReduce) + kFill + (2 * kUnary + kBinary) + kBinary + 2 * kTinyKernel;
constexpr double kEagerRmsBackwardScratch = 4;  // These are fp32 tensors.

}  // namespace

OpContext::OpContext(const BlockInputs& inputs, const Module& module, const Phase& phase)
    : BlockInputs(inputs),
      model(module.architecture.get()),
      hidden(model->hidden),
      norm(model->norm),
      streams(model->streams),
      fused(stack.fused_kernels),
      is_frozen(!module.trained),
      trains_weights(module.trained && method == Method::full),
      adapts(module.trained && !trains_weights && phase.adapters),
      accumulates_in_place(stack.gradients == GradientStore::fused),
      sequences(real(batch.sequences * phase.sequences)),
      seq_len(batch.lengths.sequence),
      tokens(sequences * seq_len / real(layout.cp)),
      stream_tokens(layout.sequence_parallel ? tokens / real(layout.tp) : tokens) {
  storage = storage.of(module);
}

OpContext OpContext::on(const Stream& stream) const {
  OpContext other = *this;
  other.layout.tp = other.layout.cp = 1;
  other.layout.sequence_parallel = false;
  other.hidden = stream.width;
  other.norm = stream.norm;
  other.grid = stream.grid;
  other.streams = 1;
  other.clamps = stream.clamps;
  other.is_encoder = stream.kind == Stream::Kind::encoder;
  other.seq_len = real(stream.grid.positions(batch.image));
  switch (stream.kind) {
    case Stream::Kind::tower: other.sequences *= real(batch.images); break;
    case Stream::Kind::audio:
      other.seq_len =
          real(ceil_div(kFramesPerSecond * std::max<Count>(1, batch.audio_seconds), stream.grid.stride));
      if (batch.audio_seconds == 0) other.sequences = 0;
      break;
    case Stream::Kind::encoder: other.seq_len = real(stream.grid.extra); break;
    case Stream::Kind::samples:
      other.seq_len = 1;
      if (model->traced && model->traced->has_narrow_weights) break;
      [[fallthrough]];
    // No fp32 embedding starts this stream, so autocast leaves it in 16 bits.
    case Stream::Kind::pixels: other.storage.residual = storage.activation;
  }
  if (freeze_vision && stream.is_tower()) other.trains_weights = other.adapts = false;
  other.batch.lengths = BatchLengths::all(other.seq_len);
  other.batch.has_padding = false;
  other.tokens = other.stream_tokens = other.sequences * other.seq_len;
  return other;
}

Parameter OpContext::whole_parameter(std::string_view name, Role role, Count rows, Count columns) const {
  return {.module = std::string(name),
          .role = role,
          .rows = rows,
          .columns = columns,
          .trainable = trains_weights};
}

Parameter OpContext::split_parameter(std::string_view name, Role role, Count rows, Count columns) const {
  Parameter parameter = whole_parameter(name, role, rows, columns);
  parameter.split = Split::rows;
  parameter.shards = layout.tp;
  return parameter;
}

void add_clamped_linear(Operations& operations, const OpContext& context, const Linear& linear) {
  if (!context.clamps) return add_linear(operations, context, linear);
  // A clamp saves its input. Each projection has its own, and so its own copy of what they share.
  const Bytes column = linear.tokens * context.storage.activation;
  Linear single = linear;
  single.input = Input::unsaved;
  bool input_saved = linear.input == Input::saved;
  for (const Projection& projection : linear.projections) {
    operations.push_back(kActivation.over("clamp", real(linear.inputs) * column));
    if (std::exchange(input_saved, true)) operations.back().saved = {};
    single.projections = {projection};
    add_linear(operations, context, single);
    operations.push_back(kActivation.over("clamp", real(projection.outputs) * column));
  }
}

void add_side_linear(Operations& operations, const OpContext& context, std::string_view name, Count inputs,
                     Count outputs, Input input) {
  // Under autocast, each layer that reads an fp32 stream saves a cast copy of its own.
  if (input == Input::saved && context.storage.residual != context.storage.activation) input = Input::normed;
  const Projection projection{name, outputs, 1, context.lora.is_all_linear()};
  add_clamped_linear(operations, context, {{projection}, inputs, context.stream_tokens, Split::none, input});
}

void drop_backward(Operation& operation) {
  operation.forward_scratch += operation.saved;
  operation.backward.clear();
  operation.saved = operation.inner = operation.output = operation.backward_scratch = {};
}

void leave_unused(Operation& operation, const OpContext& context) {
  // An optimizer with flat copies of the weights has state for all of them from the start.
  if (context.stack.master == MasterWeights::copy) return;
  for (Parameter& parameter : operation.parameters)
    parameter.unused = std::exchange(parameter.trainable, false);
}

Operation norm(const OpContext& context, std::string_view name, Count width, double elements, Bytes dtype) {
  const Norm& kind = context.norm;
  const Bytes tensor = elements * dtype;
  const Bytes for_scale = context.trains_weights && kind.scaled ? tensor : Bytes();
  Operation operation{.name = std::string(name), .output = tensor, .tensor = elements * kFp32};
  if (kind.scaled) operation.parameters.push_back(context.whole_parameter(name, Role::scale, width));
  if (kind.bias) operation.parameters.push_back(context.whole_parameter(name, Role::bias, width));
  if (context.fuses(Fusion::norm) || kind.kind == NormKind::layernorm) {
    // The scale's gradient reads the input and the output's gradient again.
    operation.forward = {kActivation.forward.over(tensor)};
    operation.backward = {kActivation.backward.over(tensor) + (2 * kReduce).over(for_scale)};
    // Autocast runs LayerNorm on an fp32 copy of its input.
    operation.saved = context.storage.autocast && !context.fuses(Fusion::norm) ? elements * kFp32 : tensor;
    operation.backward_scratch = kActivation.backward_scratch * tensor;
    return operation;
  }
  // Each pass also casts to fp32 and back, and multiplies by the scale, whose gradient is a product and a
  // sum.
  const Bytes wide = kind.upcasts || context.storage.autocast ? elements * kFp32 : tensor;
  const Pointwise around = cast_kernel(tensor, wide) + cast_kernel(wide, tensor) + kUnary.over(tensor);
  operation.forward = {around + kEagerRms.over(wide)};
  operation.backward = {around + kEagerRmsBackward.over(wide) + (kBinary + kReduce).over(for_scale)};
  operation.saved = wide + for_scale * (kind.scales_in_fp32 ? kFp32 / dtype : 1);
  // A norm that does not upcast multiplies the input itself, so autocast's copy is one more.
  if (!kind.upcasts && context.storage.autocast)
    operation.saved = wide + tensor + for_scale * (kFp32 / dtype);
  if (kind.clamped) {
    operation.forward.emplace_back(kActivation.forward.over(tensor));
    operation.backward.emplace_back(kActivation.backward.over(tensor));
    operation.saved += tensor;
  }
  operation.forward_scratch = wide + tensor;
  operation.backward_scratch = kEagerRmsBackwardScratch * wide;
  return operation;
}

Operation stream_norm(const OpContext& context, std::string_view name) {
  return norm(context, name, context.hidden, context.stream_elements(), context.storage.residual);
}

Operation residual(const OpContext& context, bool dropout) {
  const double elements = context.stream_elements();
  // The sum reads the branch, and reads and writes the stream.
  const Pointwise sum{elements * (kUnary.accesses * context.storage.residual + context.storage.activation)};
  const bool drops = context.drops(dropout);
  const Bytes mask = drops ? elements * kMaskElement : Bytes();
  const Pointwise unfused = drops ? sum + dropout_kernel(elements, context.storage.activation) : sum;
  return {.name = "residual",
          .forward = {context.fused ? Pointwise{sum.traffic + mask} : unfused},
          .backward = {unfused},
          .saved = mask,
          .forward_scratch = sum.traffic,
          .tensor = elements * context.storage.residual};
}

void add_part(Operations& operations, const OpContext& context, const Norm& kind) {
  OpContext own = context;
  own.norm = kind;
  operations.push_back(stream_norm(own, "norm"));
  // An encoder's output stays for all of the decoder's layers.
  if (context.is_encoder) operations.back().saved += operations.back().output;
}

void open_branch(Operations& operations, const OpContext& context, Norms norms, std::string_view name) {
  if (norms != Norms::input && norms != Norms::both) return;
  operations.push_back(stream_norm(context, name));
  operations.back().within[Submodule::layernorm] = true;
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

void add_comm(StreamOps& ops, const CommOp& comm, Count ranks) {
  if (ranks > 1) append(ops, {comm, Join{}});
}

void add_stream_reduce(Operation& operation, const OpContext& context) {
  const Bytes whole = context.activations(real(context.hidden));
  const bool scatters = context.layout.sequence_parallel;
  const Collective sum = scatters ? Collective::reduce_scatter : Collective::all_reduce;
  add_comm(operation.forward, {sum, Axis::tensor, whole}, context.layout.tp);
  if (scatters) prepend(operation.backward, {CommOp{Collective::all_gather, Axis::tensor, whole}, Join{}});
}

}  // namespace meshplan
