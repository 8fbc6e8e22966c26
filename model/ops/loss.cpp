#include "model/ops/loss.hpp"

#include <algorithm>
#include <cmath>

namespace meshplan {
namespace {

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
// A tiled loss reads each tile in forward, and overwrites it in backward. Its products are launched for each
// tile too.
constexpr KernelCount kTiledLoss{.accesses = 1, .launches = 2};
constexpr KernelCount kTiledLossBackward{.accesses = 2, .launches = 4};
// These are the sides of a tile in TRL 1.20 (kernels/chunked_logprob.py and chunked_divergence.py).
constexpr double kTileTokens = 4096;
constexpr double kTileColumns = 32768;
// Against a teacher, forward projects both models twice, and backward projects both once more.
constexpr int kDivergenceProjections = 3;
// Assumed: the log-softmax of the teacher's logits, its exponential, a difference, a product and their sum.
constexpr KernelCount kDivergence = 2 * kUnary + 2 * kBinary + kReduce;

Count tiles_of(double tokens, double vocab) {
  return static_cast<Count>(std::ceil(tokens / kTileTokens) * std::ceil(vocab / kTileColumns));
}

void fuse_with_tiles(Operation& projection, const OpContext& context, double tokens, double vocab) {
  const Storage& storage = context.storage;
  const double hidden = real(context.hidden);
  const double columns = std::min(vocab, kTileColumns);
  const bool distils = context.task == TaskKind::distill;
  // A divergence has a tile of each model's logits in fp32, and in backward a gradient beside them.
  const Bytes tile = std::min(tokens, kTileTokens) * kTileColumns * storage.activation;
  const Bytes tiles = distils ? 2 * (kFp32 / storage.activation) * tile : tile;
  const Bytes matrix = context.trains_weights ? storage.gathered : storage.frozen * storage.frozen_gathered;
  const Bytes cast = matrix > storage.activation ? columns * hidden * storage.activation : Bytes();
  // Both gradients are summed in fp32, and then cast to the dtypes of their tensors.
  const Bytes sums = context.trains_weights && storage.gradient < kFp32 ? vocab * hidden * kFp32 : Bytes();
  const Bytes input_cast = storage.residual < kFp32 ? storage.residual : Bytes();
  projection.saved = tokens * hidden * storage.residual;
  projection.forward_scratch = projection.saved + tiles + cast;
  projection.backward_scratch =
      tiles + (distils ? tile : Bytes()) + cast + sums + tokens * hidden * (kFp32 + input_cast);
  const auto product = std::ranges::find_if(
      projection.forward, [](const StreamOp& op) { return std::holds_alternative<Gemm>(op); });
  const StreamOp again = *product;
  // A teacher has no backward, so all of its projections count toward its forward.
  const int more = !distils ? 0 : kDivergenceProjections - (context.is_frozen ? 1 : 2);
  projection.forward.insert(projection.forward.end(), more, again);
  prepend(projection.backward, {again});
}

Count deferred_chunks(double tokens) {
  return static_cast<Count>(std::ceil(tokens / real(kDeferredLossRows)));
}

void defer_to_backward(Operation& projection, const OpContext& context, double tokens, double vocab) {
  const Bytes chunk = std::min(tokens, real(kDeferredLossRows)) * vocab * context.storage.activation;
  projection.backward.insert(projection.backward.begin(), projection.forward.begin(),
                             projection.forward.end());
  projection.forward.clear();
  // The logits are gone after their chunk, so the matrix's gradient cannot wait.
  for (StreamOp& op : projection.backward) {
    if (auto* product = std::get_if<Gemm>(&op)) product->of_weights = false;
  }
  projection.forward_scratch = {};
  projection.saved = tokens * real(context.hidden) * context.storage.activation;
  projection.backward_scratch += chunk - projection.output;
  // Each further chunk reads and writes the matrix's gradient again.
  if (context.trains_weights && deferred_chunks(tokens) > 1) {
    const Bytes gradient = vocab * real(context.hidden) * context.storage.gradient;
    projection.backward.emplace_back(kUnary.over(real(deferred_chunks(tokens) - 1) * gradient));
  }
}

}  // namespace

Operation loss(const OpContext& context, LossKernel kernel, double tokens, double vocab) {
  const Bytes narrow = tokens * vocab * context.storage.activation;
  const std::optional<FloatWidth> dtype = context.stack.logits_dtype;
  const Bytes wide = dtype == FloatWidth::bf16 ? narrow : tokens * vocab * kFp32;
  const Pointwise cast = cast_kernel(narrow, wide);
  Operation operation;
  switch (kernel) {
    case LossKernel::upcast:
      // Backward holds the gradients of the log-softmax and of the logits.
      operation = {.forward = {cast + kUpcastLoss.over(wide)},
                   .backward = {cast + kUpcastLossBackward.over(wide)},
                   .saved = context.stack.keeps_pair_logits ? 2 * wide : wide,
                   .forward_scratch = context.stack.keeps_pair_logits ? wide : std::max(cast.traffic, wide),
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
      if (dtype != FloatWidth::fp32) break;
      operation = {.forward = {cast + kStreamingLoss.over(wide)},
                   .backward = {cast + kStreamingLossBackward.over(wide)},
                   .saved = wide,
                   .forward_scratch = narrow,
                   .backward_scratch = narrow};
      break;
    case LossKernel::deferred:
      operation = {.backward = {kStreamingLoss.over(narrow, deferred_chunks(tokens)),
                                kStreamingLossBackward.over(narrow, deferred_chunks(tokens))}};
      break;
    case LossKernel::tiled:
      operation = {.forward = {kTiledLoss.over(narrow, tiles_of(tokens, vocab))},
                   .backward = {kTiledLossBackward.over(narrow, tiles_of(tokens, vocab))}};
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
  operation.tensor = std::max(narrow, operation.saved);
  operation.name = "loss";
  operation.kind = OperationKind::loss;
  add_comm(operation.forward, {Collective::all_reduce, Axis::tensor, tokens * kFp32, kLossReductions},
           context.layout.tp);
  return operation;
}

Operation vocabulary_loss(const OpContext& context, LossKernel kernel, double tokens, double vocab) {
  const bool is_fused = kernel >= LossKernel::chunked;
  const bool distils = context.task == TaskKind::distill;
  // A teacher only hands over its logits.
  if (distils && context.is_frozen) return {.name = "loss", .kind = OperationKind::loss};
  const bool gathers = context.stack.gather_logits && context.layout.tp > 1 && !is_fused;
  const double columns = gathers ? vocab * real(context.layout.tp) : vocab;
  const Bytes narrow = tokens * columns * context.storage.activation;
  OpContext own = context;
  if (gathers) own.layout.tp = 1;
  Operation operation = loss(own, kernel, tokens, columns);
  if (gathers) prepend(operation.forward, {CommOp{Collective::all_gather, Axis::tensor, narrow}, Join{}});
  if (!distils || is_fused) return operation;
  // The teacher's probabilities are saved. Its logits, their log-softmax and the terms of the sum pass.
  const Bytes theirs = operation.saved;
  operation.forward.emplace_back(kDivergence.over(theirs));
  operation.saved += theirs;
  operation.forward_scratch += narrow + (kernel == LossKernel::streaming ? Bytes() : 2 * theirs);
  return operation;
}

void fuse_with_loss(Operation& projection, const OpContext& context, LossKernel kernel, double tokens,
                    double vocab) {
  if (kernel == LossKernel::tiled) fuse_with_tiles(projection, context, tokens, vocab);
  if (kernel == LossKernel::deferred) defer_to_backward(projection, context, tokens, vocab);
  if (kernel != LossKernel::chunked) return;
  projection.forward_scratch -= projection.output;
  projection.backward_scratch -= projection.output;
}

}  // namespace meshplan
