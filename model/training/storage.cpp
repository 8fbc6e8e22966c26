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
    case Optimizer::adamw_8bit: return 2 * (kByte + kFp32 / kAdam8BitBlock);
    case Optimizer::sgd: return {};
    case Optimizer::lion:
    case Optimizer::rowwise_adagrad:
    case Optimizer::sgd_momentum: return state;
    case Optimizer::adafactor: break;
  }
  return 2 * kFp32 / kAdafactorSide;
}

void mix(Storage& storage, const Workload& workload) {
  const bool lora = workload.recipe.method != Method::full;
  switch (workload.stack.master) {
    case MasterWeights::autocast:
      storage.weight = storage.gathered = storage.gradient = storage.accumulated = kFp32;
      storage.residual = lora ? storage.activation : kFp32;
      storage.casts_weights = true;
      break;
    case MasterWeights::copy:
      storage.master = kFp32;
      if (workload.stack.gradients != GradientStore::fresh) storage.accumulated = storage.reduced;
      storage.caches_fp8 = workload.recipe.precision == Precision::fp8 && !sharding_of(workload).weights;
      break;
    case MasterWeights::shards: storage.weight = storage.accumulated = kFp32; break;
  }
}

}  // namespace

Storage storage_of(const Workload& workload) {
  const Recipe& recipe = workload.recipe;
  const Bytes working = size_of(working_dtype(recipe.precision));
  const bool mixed = is_mixed(recipe.precision);
  const Bytes four_bits = workload.model().mxfp4_experts ? kMxfp4 : kNf4;
  Storage storage{
      .activation = working,
      .residual = working,
      .weight = working,
      .gathered = working,
      .frozen = working,
      .quantised = recipe.method == Method::qlora ? four_bits : working,
      .gradient = working,
      .accumulated = working,
      .reduced = size_of(workload.stack.reduce_dtype == ReduceDtype::fp32 ? Dtype::fp32 : Dtype::bf16),
      .moments = moments_of(recipe.optimizer, mixed ? kFp32 : working),
      .table = mixed ? kFp32 : working};
  if (mixed) mix(storage, workload);
  // A frozen tower was loaded with the rest of the model.
  if (recipe.method == Method::full) storage.frozen = storage.weight;
  // PEFT's prepare_model_for_kbit_training does this. Sharding needs one dtype in a block, so it skips that.
  if (recipe.method == Method::qlora && workload.stack.peft && !sharding_of(workload).weights) {
    storage.frozen = storage.residual = kFp32;
  }
  return storage;
}

Bytes table_state(Optimizer optimizer, const Storage& storage, Count dim) {
  return optimizer == Optimizer::rowwise_adagrad ? kFp32 : real(dim) * storage.moments;
}

Sharding sharding_of(const Workload& workload) {
  const StrategyTraits shards = traits_of(workload.layout.strategy);
  // FSDP's counterpart of ZeRO-2 shards the weights too, and keeps them gathered from forward to backward.
  const bool gathers = shards.gradients && workload.stack.master == MasterWeights::shards;
  return {.optimizer = shards.optimizer,
          .gradients = shards.gradients,
          .weights = shards.weights || gathers,
          .reshards = shards.weights && workload.layout.pp == 1,
          .once_per_step = workload.layout.pp > 1};
}

}  // namespace meshplan
