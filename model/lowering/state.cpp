#include "model/lowering/state.hpp"

#include <algorithm>

namespace meshplan {
namespace {

// torch.optim's foreach AdamW reads or writes 20 tensors of the weights' size, where the fused one has 7.
constexpr double kForeachPasses = 20.0 / 7;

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
  return sharding_.reduces_each_micro_batch() && workload_.layout.offload == Offload::none &&
         workload_.stack.gradients != GradientStore::fresh;
}

GradientWrite StateRules::gradient_write(bool first_micro_batch) const {
  if (workload_.stack.gradients == GradientStore::fused) return GradientWrite::in_place;
  if (sharding_.reduces_each_micro_batch()) return GradientWrite::fresh;
  return first_micro_batch && !keeps_whole_gradients() ? GradientWrite::fresh : GradientWrite::added;
}

PersistentMemory StateRules::persistent(const ParameterShards& shards, Count weight_versions) const {
  const Offload offload = workload_.layout.offload;
  PersistentMemory persistent;
  MemoryParts& device = persistent.device;
  double staged = 0;
  Bytes gathered;
  const Relaxations& relaxed = workload_.recipe.relaxed;
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    const ParameterShard& shard = shards[group];
    const double mine = owned(group, shard.trainable);
    const Bytes weights = weight_bytes(shard) / (sharding_.weights ? ranks_[group] : 1);
    (offload == Offload::all ? persistent.host : device[MemoryPart::weights]) += weights;
    device[MemoryPart::weights] += real(weight_versions - 1) * shard.trainable * storage_.weight;
    // An fp8 weight is kept as it is, and transposed.
    device[MemoryPart::weights] += shard.fp8 * 2 * size_of(Dtype::fp8) + shard.tables + shard.replicated;
    device[MemoryPart::optimizer] += shard.table_state;
    // Quantised weights go to the device one tensor at a time.
    if (!storage_.quantises()) persistent.loaded += weight_bytes(shard) + shard.replicated;
    // What compression loses is kept, and added to the next gradient.
    if (relaxed.compression > 1) device[MemoryPart::gradients] += shard.trainable * kFp32;
    if (keeps_whole_gradients()) device[MemoryPart::gradients] += shard.trainable * storage_.accumulated;
    if (keeps_gradient_shards()) device[MemoryPart::gradients] += mine * storage_.accumulated;
    if (offload == Offload::none) {
      if (relaxed.parameter_servers == 0)
        device[MemoryPart::optimizer] += mine * (storage_.master + storage_.moments);
    } else {
      // The host updates a copy of its own, unless the weights already live there.
      const Bytes copy = offload == Offload::all ? storage_.master : storage_.precise();
      persistent.host += mine * (copy + storage_.moments + host_gradient());
    }
    if (ranks_[group] == 1) continue;
    staged += shard.trainable;
    gathered += gathered_bytes(shard);
  }
  device[MemoryPart::buffers] = std::min(staged, real(workload_.stack.staging)) * storage_.gradient +
                                std::min(gathered, real(workload_.stack.live) * storage_.gathered);
  return persistent;
}

Bytes StateRules::least_persistent(const ParameterShard& shard) const {
  const bool on_servers = workload_.recipe.relaxed.parameter_servers > 0;
  return shard.frozen + shard.replicated +
         shard.trainable * (on_servers ? storage_.precise() : storage_.updated());
}

Update StateRules::update(const ParameterShards& shards) const {
  Update update{.on_host = workload_.layout.offload != Offload::none};
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    update.elements += owned(group, shards[group].trainable);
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
