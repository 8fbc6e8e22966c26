#include "model/training/mesh.hpp"

namespace meshplan {

Mesh::Mesh(const Layout& layout, Count gpus) : layout_(layout), gpus_(gpus) {}

Group Mesh::batch() const { return {gpus_ / layout_.gpus_per_replica(), layout_.tp * layout_.cp}; }

Group Mesh::group(Axis axis) const {
  // Every priced collective asks, so each case makes only the divisions that it needs.
  const auto in_a_stage = [&](Count each) { return gpus_ / (layout_.pp * each); };
  const bool is_hsdp = layout_.strategy == Strategy::hsdp;
  const Count shard_group = layout_.tp * layout_.shard_group;
  const Count expert_shards = layout_.ep * layout_.expert_tp;
  switch (axis) {
    case Axis::tensor: return {layout_.tp, 1};
    case Axis::context: return {layout_.cp, layout_.tp};
    case Axis::data: return {is_hsdp ? layout_.shard_group : in_a_stage(layout_.tp), layout_.tp};
    case Axis::replica:
      return is_hsdp ? Group{in_a_stage(shard_group), shard_group} : Group{1, in_a_stage(1)};
    case Axis::expert_tensor: return {layout_.expert_tp, 1};
    case Axis::expert: return {layout_.ep, layout_.expert_tp};
    case Axis::expert_data: return {in_a_stage(expert_shards), expert_shards};
    case Axis::next_stage:
    case Axis::previous_stage: return pipeline();
    case Axis::tied: return layout_.pp > 1 ? Group{2, gpus_ - in_a_stage(1)} : Group{};
    case Axis::world: return {gpus_, 1};
    case Axis::to_host:
    case Axis::to_device: break;
  }
  return {};
}

}  // namespace meshplan
