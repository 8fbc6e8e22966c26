#include "model/training/mesh.hpp"

namespace meshplan {

Mesh::Mesh(const Layout& layout, Count gpus) : layout_(layout), gpus_(gpus) {}

Group Mesh::batch() const { return {gpus_ / layout_.gpus_per_replica(), layout_.tp * layout_.cp}; }

Group Mesh::group(Axis axis) const {
  const Count stage = gpus_ / layout_.pp;
  const Count copies = stage / layout_.tp;
  const Count shards = layout_.strategy == Strategy::hsdp ? layout_.shard_group : copies;
  const Count expert_shards = layout_.ep * layout_.expert_tp;
  switch (axis) {
    case Axis::tensor: return {layout_.tp, 1};
    case Axis::context: return {layout_.cp, layout_.tp};
    case Axis::data: return {shards, layout_.tp};
    case Axis::replica: return {copies / shards, layout_.tp * shards};
    case Axis::expert_tensor: return {layout_.expert_tp, 1};
    case Axis::expert: return {layout_.ep, layout_.expert_tp};
    case Axis::expert_data: return {stage / expert_shards, expert_shards};
    case Axis::next_stage:
    case Axis::previous_stage: return pipeline();
    case Axis::tied: return layout_.pp > 1 ? Group{2, gpus_ - stage} : Group{};
    case Axis::world: return {gpus_, 1};
    case Axis::to_host:
    case Axis::to_device: break;
  }
  return {};
}

}  // namespace meshplan
