#include "model/training/storage.hpp"

namespace meshplan {
namespace {

// NF4 with double quantisation: 4.127 bits a weight (Dettmers et al., QLoRA, section 3).
constexpr Bytes kNf4{4.127 / 8};
// Four bits, and a byte of scale for each 32 weights (OCP Microscaling Formats 1.0).
constexpr Bytes kMxfp4{4.25 / 8};
// bitsandbytes keeps each moment in a byte, with an fp32 scale for each block of this many elements.
constexpr double kAdam8BitBlock = 256;
// Adafactor keeps one row and one column for a matrix. Matrices are assumed to be square, with this side.
constexpr double kAdafactorSide = 1024;

Bytes moments_of(Optimizer optimizer, Bytes state) {
  switch (optimizer) {
    case Optimizer::adamw: return 2 * state;
    case Optimizer::paged_adamw: return 2 * kFp32;
    case Optimizer::paged_adamw_8bit:
    case Optimizer::adamw_8bit: return 2 * (kByte + kFp32 / kAdam8BitBlock);
    case Optimizer::sgd: return {};
    case Optimizer::muon:
    case Optimizer::lion:
    case Optimizer::rowwise_adagrad:
    case Optimizer::sgd_momentum: return state;
    case Optimizer::adafactor: break;
  }
  return 2 * kFp32 / kAdafactorSide;
}

Bytes bytes_of(FloatWidth width) { return size_of(width == FloatWidth::fp32 ? Dtype::fp32 : Dtype::bf16); }

void mix(Storage& storage, const Workload& workload) {
  const bool lora = workload.recipe.method != Method::full;
  switch (workload.stack.master) {
    case MasterWeights::autocast:
      storage.weight = storage.gathered = storage.gradient = storage.accumulated = kFp32;
      storage.residual = lora ? storage.activation : kFp32;
      break;
    case MasterWeights::copy:
      storage.master = kFp32;
      if (workload.stack.gradients != GradientStore::fresh) storage.accumulated = storage.reduced;
      storage.caches_fp8 = is_fp8(workload.recipe.precision) && !sharding_of(workload).weights;
      break;
    case MasterWeights::shards: storage.weight = storage.accumulated = kFp32; break;
  }
}

// What the job or the library makes of adapters, if not what the precision makes of any trained weight.
std::optional<FloatWidth> adapter_width(const Workload& workload, const Storage& storage) {
  const Stack& stack = workload.stack;
  // DeepSpeed and Megatron cast the whole model, with its adapters, unless it was sharded as it was loaded.
  if (stack.master == MasterWeights::copy &&
      (!traits_of(workload.layout.strategy).weights || stack.narrows_zero3_adapters))
    return std::nullopt;
  if (stack.adapter_dtype) return stack.adapter_dtype;
  if (stack.narrows_qlora_adapters && storage.quantises()) return FloatWidth::bf16;
  return stack.wide_adapters ? std::optional(FloatWidth::fp32) : std::nullopt;
}

void hold_adapters(Storage& storage, const Workload& workload) {
  const std::optional<FloatWidth> width = adapter_width(workload, storage);
  if (!width) return;
  storage.weight = storage.accumulated = std::max(bytes_of(*width), storage.activation);
  // FSDP's mixed precision casts them as it gathers them.
  if (is_mixed(workload.recipe.precision) && workload.stack.master == MasterWeights::shards) return;
  storage.gathered = storage.gradient = storage.weight;
  if (workload.stack.master == MasterWeights::autocast) storage.reduced = storage.weight;
}

Bytes quantised_size(BaseDtype dtype, const Architecture& model) {
  if (model.mxfp4_experts) return kMxfp4;
  return dtype == BaseDtype::int8 ? kByte : kNf4;
}

void hold_frozen(Storage& storage, const Workload& workload) {
  const Recipe& recipe = workload.recipe;
  const Stack& stack = workload.stack;
  const bool adapts = recipe.method != Method::full;
  const BaseDtype base =
      recipe.base_dtype.value_or(recipe.method == Method::qlora ? BaseDtype::nf4 : BaseDtype::bf16);
  // A library that casts the model leaves nothing in fp32.
  const bool is_wide = base == BaseDtype::fp32 && stack.master != MasterWeights::copy;
  const Bytes plain = is_wide ? kFp32 : storage.activation;
  const Bytes linear = is_quantised(base) ? quantised_size(base, workload.model()) : plain;
  // A frozen tower was loaded with the rest of the model.
  storage.frozen = adapts ? plain : storage.weight;
  if (adapts) storage.quantised = linear;
  const bool is_teacher = recipe.task == TaskKind::distill;
  const bool is_a_copy = !adapts && !is_plain(recipe.task) && !is_teacher && !stack.narrows_reference;
  storage.other_frozen = is_a_copy && !recipe.base_dtype ? storage.weight : plain;
  storage.other_quantised = recipe.base_dtype ? linear : storage.other_frozen;
  if (stack.master == MasterWeights::shards) {
    storage.other_sharding = is_teacher ? stack.teacher_sharding : stack.reference_sharding;
    if (is_mixed(recipe.precision)) storage.frozen_gathered = storage.activation / storage.other_frozen;
  }
  if (adapts && storage.casts_frozen()) storage.residual = kFp32;
  // PEFT's prepare_model_for_kbit_training does this. Sharding needs one dtype in a block, so it skips that.
  if (storage.quantises() && stack.peft && !stack.skips_kbit_upcast && !sharding_of(workload).weights)
    storage.frozen = storage.residual = kFp32;
}

}  // namespace

Storage storage_of(const Workload& workload) {
  const Recipe& recipe = workload.recipe;
  const Stack& stack = workload.stack;
  const Bytes working = size_of(working_dtype(recipe.precision));
  const bool mixed = is_mixed(recipe.precision);
  Storage storage{.activation = working,
                  .residual = working,
                  .weight = working,
                  .gathered = working,
                  .quantised = working,
                  .gradient = working,
                  .accumulated = working,
                  .reduced = bytes_of(stack.reduce_dtype),
                  .table = mixed ? kFp32 : working,
                  .autocast = stack.autocast};
  if (mixed) mix(storage, workload);
  hold_frozen(storage, workload);
  if (recipe.method != Method::full) hold_adapters(storage, workload);
  // A gradient that no buffer takes stays in the dtype that backward made it in.
  if (stack.grad_dtype && (stack.gradients != GradientStore::fresh || stack.master == MasterWeights::shards))
    storage.accumulated = bytes_of(*stack.grad_dtype);
  storage.casts_weights =
      storage.gathered > working && (stack.autocast || (mixed && stack.master != MasterWeights::copy));
  storage.gathers_fp8 = is_fp8(recipe.precision) && stack.fp8_param_gather && recipe.method == Method::full;
  storage.moments =
      moments_of(recipe.optimizer, stack.moment_dtype ? bytes_of(*stack.moment_dtype) : storage.precise());
  return storage;
}

Bytes table_state(Optimizer optimizer, const Storage& storage, Count dim) {
  return optimizer == Optimizer::rowwise_adagrad ? kFp32 : real(dim) * storage.moments;
}

Sharding sharding_of(const Workload& workload) {
  const StrategyTraits shards =
      traits_of(workload.stack.streams_weights ? Strategy::zero3 : workload.layout.strategy);
  // FSDP's counterpart of ZeRO-2 shards the weights too, and keeps them gathered from forward to backward.
  const bool gathers = shards.gradients && workload.stack.master == MasterWeights::shards;
  return {.optimizer = shards.optimizer,
          .gradients = shards.gradients,
          .weights = shards.weights || gathers,
          .reshards = shards.weights && workload.layout.pp == 1 &&
                      (workload.stack.reshard_after_forward || workload.layout.strategy == Strategy::zero3),
          .once_per_step = workload.layout.pp > 1,
          .defers_reduction = gathers && !workload.stack.sync_each_batch && workload.layout.pp == 1 &&
                              workload.stack.gradients == GradientStore::fresh};
}

}  // namespace meshplan
