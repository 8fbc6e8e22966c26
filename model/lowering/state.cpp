#include "model/lowering/state.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace meshplan {
namespace {

// torch.optim's foreach AdamW reads or writes 20 tensors of the weights' size, where the fused one has 7.
constexpr double kForeachPasses = 20.0 / 7;

// Muon takes five Newton-Schulz steps, each of three products. A matrix is taken to be as high as the stream
// is wide, and four times as long, so each element costs this many FLOPs for each unit of that width.
constexpr double kMuonFlops = 5 * kFlopsPerMultiplyAdd * (2 + 0.25);

// Buffers of many sizes, each rounded up to a power of two, grow by this factor on average.
constexpr double kMeanPinnedGrowth = std::numbers::log2e;

Bytes pinned(Bytes buffer) {
  return buffer < kByte ? Bytes() : Bytes(std::exp2(std::ceil(std::log2(buffer / kByte))));
}

// An fp8 weight is kept as it is, and transposed.
Bytes fp8_copies(const Storage& storage, const ParameterShard& shard) {
  if (!storage.caches_fp8) return {};
  return shard.matrices * (2 * size_of(Dtype::fp8) - (storage.gathers_fp8 ? storage.weight : Bytes()));
}

Bytes whole_gradient(const Stack& stack, const Storage& storage) {
  const bool keeps_both = stack.keeps_narrow && storage.accumulated > storage.gradient;
  return storage.accumulated + (keeps_both ? storage.gradient : Bytes());
}

// Trainer tells bitsandbytes to keep an embedding's moments in fp32. Sharding hides the embedding from it.
Bytes wide_embedding_moments(const Workload& workload, const Storage& storage) {
  const Recipe& recipe = workload.recipe;
  const auto* embedding = workload.model().find<Embedding>();
  if (recipe.optimizer != Optimizer::adamw_8bit || !workload.stack.peft || recipe.method != Method::full ||
      workload.layout.strategy != Strategy::ddp || embedding == nullptr)
    return {};
  return real(embedding->vocab * workload.model().hidden) * (2 * kFp32 - storage.moments);
}

bool loads_through_host(const Workload& workload, const Storage& storage, const Sharding& sharding) {
  // transformers maps a checkpoint's weights, and nothing copies frozen ones that go to the GPU whole.
  if (workload.stack.peft && workload.recipe.method != Method::full &&
      workload.layout.strategy == Strategy::ddp)
    return false;
  // Quantised weights go to the device one tensor at a time, unless one rank holds them for all.
  return !storage.quantises() || (workload.stack.loading == Loading::one_rank && sharding.weights);
}

}  // namespace

StateRules::StateRules(const Workload& workload)
    : workload_(workload), storage_(storage_of(workload)), sharding_(sharding_of(workload)) {
  const Mesh mesh = workload.mesh();
  for (const ParameterGroup group : all_of<ParameterGroup>())
    ranks_[group] = real(mesh.size(data_axis(group)));
}

double StateRules::owned(ParameterGroup group, double trainable) const {
  return sharding_.optimizer ? trainable / ranks_[group] : trainable;
}

bool StateRules::keeps_whole_gradients() const {
  return sharding_.gradients ? sharding_.once_per_step : workload_.stack.gradients != GradientStore::fresh;
}

bool StateRules::keeps_gradient_shards() const {
  return sharding_.reduces_each_micro_batch() && workload_.offload() == Offload::none &&
         workload_.stack.gradients != GradientStore::fresh;
}

Bytes StateRules::staging_bucket() const {
  const Stack& stack = workload_.stack;
  return stack.lone_bucket ? real(stack.staging) * storage_.activation : Bytes();
}

GradientWrite StateRules::gradient_write(bool first_micro_batch) const {
  if (workload_.stack.gradients == GradientStore::fused) return GradientWrite::in_place;
  if (sharding_.reduces_each_micro_batch())
    return stages_gradients() ? GradientWrite::added : GradientWrite::fresh;
  return first_micro_batch && !keeps_whole_gradients() ? GradientWrite::fresh : GradientWrite::added;
}

PersistentMemory StateRules::persistent(const ParameterShards& shards, Count weight_versions) const {
  const Offload offload = workload_.offload();
  PersistentMemory persistent;
  MemoryParts& device = persistent.device;
  double staged = 0;
  Bytes gathered;
  double offloaded = 0;
  Bytes offloaded_weights;
  const Relaxations& relaxed = workload_.recipe.relaxed;
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    const ParameterShard& shard = shards[group];
    const double mine = owned(group, shard.trainable);
    const Bytes weights = weight_bytes(shard) / (sharding_.weights ? ranks_[group] : 1);
    (offload == Offload::all ? offloaded_weights : device[MemoryPart::weights]) += weights;
    device[MemoryPart::weights] += real(weight_versions - 1) * shard.trainable * storage_.weight;
    device[MemoryPart::weights] += fp8_copies(storage_, shard) + shard.tables + shard.replicated;
    device[MemoryPart::optimizer] += shard.table_state;
    if (loads_through_host(workload_, storage_, sharding_))
      persistent.loaded += weight_bytes(shard) + shard.replicated;
    if (workload_.stack.quantises_whole && storage_.quantises()) persistent.quantised += weight_bytes(shard);
    if (workload_.stack.saves_whole) persistent.saved += shard.trainable * storage_.weight;
    // What compression loses is kept, and added to the next gradient.
    if (relaxed.compression > 1) device[MemoryPart::gradients] += shard.trainable * kFp32;
    if (keeps_whole_gradients())
      device[MemoryPart::gradients] += shard.trainable * whole_gradient(workload_.stack, storage_);
    if (keeps_gradient_shards()) device[MemoryPart::gradients] += mine * storage_.accumulated;
    const bool is_muon = workload_.recipe.optimizer == Optimizer::muon;
    const Bytes second_moments =
        owned(group, is_muon ? shard.trainable - under_muon(shard) : 0) * storage_.moments;
    if (offload != Offload::none) {
      offloaded += mine;
      persistent.host += second_moments;
    } else if (relaxed.parameter_servers == 0) {
      device[MemoryPart::optimizer] += mine * (storage_.master + storage_.moments) + second_moments;
    }
    if (ranks_[group] == 1) continue;
    staged += shard.trainable;
    gathered += gathered_bytes(shard);
  }
  const Bytes staging = workload_.stack.lone_bucket
                            ? (sharding_.weights ? staging_bucket() : Bytes())
                            : std::min(staged, real(workload_.stack.staging)) * storage_.gradient;
  device[MemoryPart::buffers] =
      staging + std::min(gathered, real(workload_.stack.live) * storage_.activation);
  device[MemoryPart::optimizer] += wide_embedding_moments(workload_, storage_);
  if (offload != Offload::none) persistent.host += on_host(offloaded, offloaded_weights);
  return persistent;
}

Bytes StateRules::on_host(double elements, Bytes weights) const {
  const Stack& stack = workload_.stack;
  // The host updates a copy of its own, unless the weights already live there.
  const Bytes copy = workload_.offload() == Offload::all ? storage_.master : storage_.precise();
  const Bytes state = elements * (copy + storage_.moments);
  const Bytes gradients = elements * host_gradient();
  if (stack.pinning != Pinning::flat)
    return state + (gradients + weights) * (stack.pinning == Pinning::tensors ? kMeanPinnedGrowth : 1);
  // DeepSpeed pins the master weights and the fp32 gradients of each group that it updates, and one buffer of
  // 16-bit gradients. Below stage 3, that one stages the weights, and accumulating takes another.
  const Bytes masters = elements * copy;
  const Bytes wide = elements > real(stack.upcast) ? kMeanPinnedGrowth * (masters + gradients)
                                                   : pinned(masters) + pinned(gradients);
  const double narrow = !sharding_.weights && workload_.micro_batches() > 1 ? 2 : 1;
  return state - masters + wide + narrow * pinned(elements * storage_.gradient) + pinned(weights);
}

double StateRules::under_muon(const ParameterShard& shard) const {
  if (workload_.recipe.optimizer != Optimizer::muon) return 0;
  return std::min(shard.matrices, shard.trainable);
}

Bytes StateRules::least_persistent(const ParameterShard& shard) const {
  const bool on_servers = workload_.recipe.relaxed.parameter_servers > 0;
  return shard.frozen + shard.replicated +
         shard.trainable * (on_servers ? storage_.precise() : storage_.updated());
}

Update StateRules::update(const ParameterShards& shards) const {
  Update update{.on_host = workload_.offload() != Offload::none};
  const Recipe& recipe = workload_.recipe;
  const double width = real(recipe.method == Method::full ? workload_.model().hidden : recipe.lora.rank);
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    update.elements += owned(group, shards[group].trainable);
    update.products += Flops(owned(group, under_muon(shards[group])) * kMuonFlops * width);
  }
  if (workload_.recipe.relaxed.parameter_servers > 0) return {};
  const Bytes gradient = host_gradient();
  const Bytes upcast = gradient > storage_.accumulated ? gradient + storage_.accumulated : Bytes();
  // Clipping reads a gradient for the norm, and reads and writes it to scale it.
  const Bytes clip = 3 * gradient;
  // The step reads the gradient, and reads and writes the weight and its moments.
  const Bytes step = gradient + 2 * storage_.updated();
  const Bytes copy_back = storage_.master > Bytes() ? storage_.master + storage_.weight : Bytes();
  update.traffic =
      update.elements *
      (update.on_host ? step : upcast + clip + (is_foreach() ? kForeachPasses : 1) * step + copy_back);
  return update;
}

Bytes StateRules::update_scratch(const ParameterShards& shards) const {
  const Update step = update(shards);
  if (step.on_host) return {};
  // The foreach optimizer takes the root of every second moment at once, and those are half of the moments.
  const Bytes roots = is_foreach() ? step.elements * storage_.moments / 2 : Bytes();
  if (storage_.master <= storage_.accumulated) return roots;
  return roots + std::min(step.elements, real(workload_.stack.upcast)) *
                     (storage_.master + (workload_.stack.flattens ? storage_.accumulated : Bytes()));
}

bool StateRules::is_foreach() const {
  return workload_.stack.optimizer_impl == OptimizerImpl::foreach &&
         workload_.recipe.optimizer == Optimizer::adamw;
}

}  // namespace meshplan
