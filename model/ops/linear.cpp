// Linear layers: their products, casts, LoRA adapters and tensor-parallel collectives.
#include <algorithm>
#include <span>
#include <utility>

#include "model/ops/parts.hpp"

namespace meshplan {
namespace {

// An fp8 operand is read once and written twice, because fp8 products want it in both layouts.
constexpr double kFp8Layouts = 2;
// Assumed: bitsandbytes takes this many launches to dequantise a matrix.
constexpr Count kDequantiseLaunches = 4;
// Assumed: fused, an adapter's scaling and sum come to one read and one write.
constexpr KernelCount kFusedAdapterSum{.accesses = 2, .launches = 2};
// PEFT casts an adapter's input from 16 bits to fp32 and back. Without autocast it also scales and sums the
// result in fp32, for which the figures are assumed. Accesses are in 16-bit tensors, so one in fp32 counts
// twice.
constexpr KernelCount kPeftInputCasts = reads_writes(1, 2) + reads_writes(2, 1);
constexpr KernelCount kPeftFp32Sum{.accesses = 9, .launches = 2};

// Builds the operation of projections that run as one product.
class LinearBuilder {
 public:
  LinearBuilder(const OpContext& context, const Linear& linear, std::span<const Projection> projections)
      : context_(context),
        linear_(linear),
        projections_(projections),
        first_(projections.data() == linear.projections.data()),
        stack_(std::max<Count>(1, linear.experts / context.layout.ep)),
        dtype_(linear.full_precision ? working_dtype(context.precision) : linear_dtype(context.precision)),
        operation_{.name = std::string(projections.front().name), .kind = OperationKind::linear} {
    operation_.parameters.reserve(projections.size());
    for (const Projection& projection : projections) {
      const Parameter& matrix = operation_.parameters.emplace_back(matrix_of(projection));
      inputs_ = real(matrix.local_columns());
      outputs_ += real(matrix.local_rows());
    }
  }

  // `input_saved` says whether an earlier operation holds the input, and is updated.
  Operation build(bool& input_saved) {
    const Bytes activation = context_.storage.activation;
    operation_.output = rows() * outputs_ * activation;
    operation_.forward_scratch = operation_.output;
    operation_.backward_scratch = rows() * (inputs_ + outputs_) * activation;
    operation_.tensor = rows() * std::max(inputs_, outputs_) * activation;
    add_casts(input_saved);
    add_products();
    if (linear_.bias) add_biases();
    for (const Projection& projection : projections_) {
      if (!projection.adapted || !context_.adapts) continue;
      if (linear_.experts > 0 && context_.stack.peft) {
        add_merged_adapter(projection, input_saved);
      } else {
        add_adapter(projection, input_saved);
      }
    }
    // Each further product of one input adds its share of that input's gradient.
    if (!first_) operation_.backward.emplace_back(kBinary.over(rows() * inputs_ * input_dtype()));
    return std::move(operation_);
  }

 private:
  [[nodiscard]] double rows() const { return linear_.tokens * real(stack_); }
  // Unless kernels or the experts' tensors are fused, experts run one after another.
  [[nodiscard]] Count loops() const { return context_.fused || context_.stack.fused_experts ? 1 : stack_; }
  [[nodiscard]] ParameterGroup group() const {
    return linear_.experts > 0 ? ParameterGroup::expert : ParameterGroup::dense;
  }
  [[nodiscard]] double weights() const { return inputs_ * outputs_ * real(stack_); }
  [[nodiscard]] Bytes input_dtype() const {
    return linear_.input == Input::normed ? context_.storage.residual : context_.storage.activation;
  }
  [[nodiscard]] bool communicates(Split split) const {
    return linear_.split == split && linear_.experts == 0 && context_.layout.tp > 1 && first_;
  }
  [[nodiscard]] bool is_quantised() const {
    if (!context_.storage.quantises() || linear_.full_precision) return false;
    return linear_.experts > 0 ? quantises_experts(context_.lora, context_.stack, *context_.model)
                               : !context_.model->mxfp4_experts;
  }
  [[nodiscard]] bool regathers() const {
    return context_.layout.sequence_parallel && linear_.split == Split::rows && linear_.experts == 0 &&
           context_.stack.tensor_parallel != TensorParallelKind::plain;
  }
  [[nodiscard]] double saved_input_elements() const {
    return rows() * inputs_ / (regathers() ? real(context_.layout.tp) : 1);
  }

  [[nodiscard]] Parameter matrix_of(const Projection& projection) const {
    return {.module = std::string(projection.name),
            .rows = projection.outputs,
            .columns = linear_.inputs,
            .split = linear_.split,
            .shards = projection.shards,
            .stack = std::max<Count>(1, linear_.experts),
            .local_stack = stack_,
            .group = group(),
            .trainable = context_.trains_weights,
            .quantised = is_quantised(),
            .sections = projection.sections,
            .packed = &projection != projections_.data(),
            .in_layer = !linear_.full_precision};
  }

  [[nodiscard]] Gemm gemm(double m, double n, double k, Bytes result) const {
    const bool is_padded = linear_.full_precision &&
                           (context_.stack.pads_vocabulary || (context_.stack.compiles && context_.fused));
    const bool misaligned = !is_padded && !(is_aligned(inputs_, dtype_) && is_aligned(outputs_, dtype_));
    return {m, n, k, dtype_, result, real(stack_), loops(), {}, misaligned, linear_.experts > 0};
  }

  void both_ways(Pointwise kernels) {
    operation_.forward.emplace_back(kernels);
    operation_.backward.emplace_back(kernels);
  }

  void add_casts(bool& input_saved) {
    const Storage& storage = context_.storage;
    const bool trains = context_.trains_weights;
    const bool casts_input = input_dtype() != storage.activation;
    if (casts_input) both_ways({rows() * inputs_ * (input_dtype() + storage.activation)});
    if (dtype_ == Dtype::fp8) {
      const Bytes cast = storage.activation + kFp8Layouts * size_of(Dtype::fp8);
      // Fused, the kernel that makes the input writes it in fp8.
      const double cast_inputs = context_.fused ? 0 : rows() * inputs_;
      const double cast_weights = storage.caches_fp8 || storage.gathers_fp8 ? 0 : weights();
      operation_.forward.emplace_back(Pointwise{cast_inputs * cast} + Pointwise{cast_weights * cast});
      operation_.backward.emplace_back(Pointwise{rows() * outputs_ * cast});
      operation_.saved += ((trains ? saved_input_elements() : 0) + cast_weights) * size_of(Dtype::fp8);
    } else if (trains) {
      if (casts_input || !input_saved) operation_.saved += saved_input_elements() * storage.activation;
      input_saved = true;
      if (storage.casts_weights) {
        both_ways({weights() * (kFp32 + storage.activation)});
        operation_.saved += weights() * storage.activation;
      }
    } else if (storage.casts_frozen() && !is_quantised()) {
      // The input's gradient needs the cast weight.
      operation_.forward.emplace_back(Pointwise{weights() * (kFp32 + storage.activation)});
      operation_.saved += weights() * storage.activation;
    }
    if (!trains && context_.stack.saves_frozen_inputs && !std::exchange(input_saved, true))
      operation_.saved += saved_input_elements() * storage.activation;
    if (is_quantised()) {
      both_ways({weights() * (storage.quantised + storage.activation), kDequantiseLaunches * loops()});
      operation_.forward_scratch += weights() / real(loops()) * storage.activation;
      operation_.backward_scratch += weights() / real(loops()) * storage.activation;
    }
  }

  void add_products() {
    const Storage& storage = context_.storage;
    const double tokens = linear_.tokens;
    const Bytes written =
        context_.accumulates_in_place ? kUnary.accesses * storage.accumulated : storage.activation;
    const Gemm forward = gemm(tokens, outputs_, inputs_, storage.activation);
    const Gemm input_gradient = gemm(tokens, inputs_, outputs_, storage.activation);
    StreamOps weight_gradient;
    if (context_.trains_weights) {
      Gemm product = gemm(outputs_, inputs_, tokens, written);
      product.of_weights = true;
      weight_gradient.emplace_back(product);
    }
    if (communicates(Split::rows)) {
      add_gathering(forward, input_gradient, weight_gradient);
    } else if (communicates(Split::columns) && pipelined()) {
      const Bytes whole = tokens * outputs_ * storage.activation;
      append(operation_.forward, {CommOp{Collective::reduce_scatter, Axis::tensor, whole}, forward, Join{}});
      append(operation_.backward,
             {CommOp{Collective::all_gather, Axis::tensor, whole}, input_gradient, Join{}});
      append(operation_.backward, weight_gradient);
    } else {
      operation_.forward.emplace_back(forward);
      if (!linear_.raw) operation_.backward.emplace_back(input_gradient);
      append(operation_.backward, weight_gradient);
      if (communicates(Split::columns)) add_stream_reduce(operation_, context_);
    }
    if (linear_.split == Split::columns && context_.layout.sequence_parallel) {
      operation_.output = operation_.output / real(context_.layout.tp);
    }
  }

  [[nodiscard]] bool pipelined() const {
    return context_.layout.sequence_parallel && context_.stack.overlap && !linear_.full_precision &&
           context_.stack.tensor_parallel == TensorParallelKind::pipelined;
  }

  // Split by rows, forward needs the whole input and backward sums its gradient.
  void add_gathering(const Gemm& forward, const Gemm& input_gradient, const StreamOps& weight_gradient) {
    const Bytes whole = linear_.tokens * inputs_ * context_.storage.activation;
    const CommOp gather{Collective::all_gather, Axis::tensor, whole};
    const CommOp sum{context_.layout.sequence_parallel ? Collective::reduce_scatter : Collective::all_reduce,
                     Axis::tensor, whole};
    if (!context_.layout.sequence_parallel) {
      operation_.forward.emplace_back(forward);
    } else if (pipelined()) {
      append(operation_.forward, {gather, forward, Join{}});
    } else {
      append(operation_.forward, {gather, Join{}, forward});
    }
    StreamOps& backward = operation_.backward;
    if (regathers() && context_.trains_weights) {
      append(backward, {gather, input_gradient, Join{}});
      operation_.backward_scratch += whole;
    } else {
      backward.emplace_back(input_gradient);
    }
    const bool plain = context_.stack.tensor_parallel == TensorParallelKind::plain;
    if (!plain) backward.emplace_back(sum);
    append(backward, weight_gradient);
    if (plain) backward.emplace_back(sum);
    backward.emplace_back(Join{});
  }

  void add_biases() {
    for (const Projection& projection : projections_) {
      Parameter& bias = operation_.parameters.emplace_back(matrix_of(projection));
      bias.role = Role::bias;
      bias.columns = 1;
      bias.quantised = bias.in_layer = false;
      if (bias.split == Split::columns) bias.split = Split::none;
    }
    if (context_.trains_weights)
      operation_.backward.emplace_back(kReduce.over(rows() * outputs_ * context_.storage.activation));
  }

  // Returns the adapter's second matrix.
  const Parameter& add_adapter_matrices(const Projection& projection, Count rank) {
    const bool by_rows = linear_.split == Split::rows;
    const auto add_matrix = [&](Role role, Count outputs, Count inputs, Split split) -> Parameter& {
      return operation_.parameters.emplace_back(
          Parameter{std::string(projection.name), role, outputs, inputs, split, projection.shards,
                    std::max<Count>(1, linear_.experts), stack_, group()});
    };
    add_matrix(Role::lora_a, context_.lora.rank, linear_.inputs, by_rows ? Split::none : linear_.split);
    Parameter& up = add_matrix(Role::lora_b, projection.outputs, rank, by_rows ? Split::rows : Split::none);
    up.sections = projection.sections;
    return up;
  }

  // PEFT adds the product of an adapter's matrices to a tensor of experts, and runs the layer on the sum.
  // Backward then takes the whole tensor's gradient. Gate and up are one tensor, which has twice the rank.
  void add_merged_adapter(const Projection& projection, bool& input_saved) {
    const Bytes activation = context_.storage.activation;
    const Count rank = context_.lora.rank * std::ssize(linear_.projections);
    const double outputs = real(add_adapter_matrices(projection, rank).local_rows());
    const Bytes merged = inputs_ * outputs * real(stack_) * activation;
    const double r = real(rank);
    append(operation_.forward,
           {kUnary.over(merged), gemm(outputs, inputs_, r, kUnary.accesses * activation)});
    append(operation_.backward,
           {gemm(outputs, inputs_, linear_.tokens, activation), gemm(outputs, r, inputs_, activation),
            gemm(r, inputs_, outputs, activation)});
    operation_.saved += merged + (input_saved ? Bytes() : saved_input_elements() * activation);
    input_saved = true;
    operation_.backward_scratch += merged * real(std::ssize(linear_.projections));
  }

  // PEFT runs an adapter as two thin products, a scaling and a sum.
  void add_adapter(const Projection& projection, bool& input_saved) {
    const Bytes activation = context_.storage.activation;
    const bool fused = context_.fuses(Fusion::lora);
    const double t = linear_.tokens;
    const double r = real(context_.lora.rank);
    const double outputs = real(add_adapter_matrices(projection, context_.lora.rank).local_rows());
    const auto thin = [&](double m, double n, double k) {
      return Gemm{m, n, k, working_dtype(context_.precision), activation, real(stack_), loops()};
    };
    const Bytes in = rows() * inputs_ * activation;
    const Bytes out = rows() * outputs * activation;
    const Pointwise sum = fused ? kFusedAdapterSum.over(out) : (kUnary + kBinary).over(out);
    const Pointwise sum_backward = fused ? kFusedAdapterSum.over(in) : kUnary.over(out) + kBinary.over(in);
    append(operation_.forward, {thin(t, r, inputs_), thin(t, outputs, r), sum});
    append(operation_.backward, {thin(t, r, outputs), thin(outputs, r, t), thin(t, inputs_, r),
                                 thin(r, inputs_, t), sum_backward});
    operation_.saved += rows() * r * activation;
    // Forward holds the result before and after its scaling.
    operation_.forward_scratch += 2 * out;
    // Backward drops the scaled gradient of the output before it makes that of the input.
    operation_.backward_scratch += std::max(in, out);
    add_adapter_input(in, out, input_saved);
  }

  // An adapter casts its input to its own dtype, drops some of it out, and saves what its product reads.
  void add_adapter_input(Bytes in, Bytes out, bool& input_saved) {
    const Storage& storage = context_.storage;
    const bool fused = context_.fuses(Fusion::lora);
    const Bytes dtype = fused ? storage.activation : storage.gathered;
    const bool widens = dtype > storage.activation;
    // PEFT's casts are charged even where FSDP or DeepSpeed may have spared them, as no timed run shows that.
    const Stack& stack = context_.stack;
    const bool is_narrow = stack.adapter_dtype ? stack.adapter_dtype == FloatWidth::bf16
                                               : stack.narrows_qlora_adapters && storage.quantises();
    if (widens || (stack.peft && !fused && !is_narrow))
      both_ways(kPeftInputCasts.over(in) + kPeftFp32Sum.over(storage.casts_weights ? Bytes() : out));
    const bool drops = context_.drops(context_.lora.dropout > 0);
    if (drops) {
      both_ways(dropout_kernel(rows() * inputs_, dtype));
      operation_.saved += saved_input_elements() * kMaskElement;
    }
    // Autocast casts the input back for each adapter, so each saves a copy of its own.
    // FSDP1 gives an adapter a unit of its own, which PEFT sees in fp32 before it is gathered.
    const bool looks_wide = stack.peft && !fused && stack.master == MasterWeights::shards &&
                            stack.fsdp_version == 1 && storage.weight > storage.activation;
    const bool own_copy = widens || drops || looks_wide || (!fused && input_dtype() > storage.activation);
    // A kernel for the whole MLP makes the input of its second product again in backward.
    const bool is_remade =
        context_.stack.lora_kernels && linear_.split == Split::columns && linear_.input == Input::unsaved;
    if (own_copy || !(input_saved || is_remade))
      operation_.saved += saved_input_elements() * (storage.casts_weights ? storage.activation : dtype);
    input_saved = true;
    if (!widens) return;
    // Both passes hold the input, or its gradient, in fp32. Without autocast they hold the output so too.
    const double wider = dtype / storage.activation;
    operation_.forward_scratch += storage.casts_weights ? wider * in : wider * out;
    operation_.backward_scratch += storage.casts_weights ? wider * in : wider * in + out;
  }

  const OpContext& context_;
  const Linear& linear_;
  std::span<const Projection> projections_;
  bool first_;
  Count stack_;
  Dtype dtype_;
  double inputs_ = 0;
  double outputs_ = 0;
  Operation operation_;
};

}  // namespace

void add_linear(Operations& operations, const OpContext& context, const Linear& linear) {
  const std::span<const Projection> all = linear.projections;
  const std::size_t together = context.stack.packs_projections ? all.size() : 1;
  bool input_saved = linear.input == Input::saved;
  for (std::size_t first = 0; first < all.size(); first += together) {
    operations.push_back(LinearBuilder(context, linear, all.subspan(first, together)).build(input_saved));
  }
}

}  // namespace meshplan
