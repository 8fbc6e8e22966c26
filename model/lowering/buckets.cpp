#include "model/lowering/buckets.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace meshplan {
namespace {

// Fills the buckets of one group, taking parameters from last to first.
class Packer {
 public:
  Packer(const Workload& workload, const ModelWork& work, ParameterGroup group, std::vector<Bucket>& buckets)
      : workload_(workload),
        work_(work),
        rules_(workload),
        group_(group),
        capacity_(capacity()),
        buckets_(buckets) {}

  void pack(Chunk chunk) {
    const int head = static_cast<int>(workload_.model().blocks.size()) - 1;
    // A tied head reads the embedding's table, so the two are gathered together.
    const bool has_root = workload_.stack.root_unit || workload_.model().is_tied();
    Bucket open{group_};
    Bucket root{group_};
    for (int block = chunk.end - 1; block >= chunk.first; --block) {
      const bool in_root = rules_.sharding().weights && has_root && (block == 0 || block == head);
      add_block(block, in_root ? root : open);
      if (rules_.sharding().weights) close(open);
    }
    close(open);
    close(root);
  }

 private:
  [[nodiscard]] double capacity() const {
    const Stack& profile = workload_.stack;
    // With nothing to overlap, a resident buffer goes in one piece.
    if (rules_.sharding().weights || (!workload_.stack.overlap && rules_.keeps_whole_gradients())) {
      return std::numeric_limits<double>::infinity();
    }
    return std::max(real(profile.bucket), real(profile.bucket_per_rank) * rules_.ranks(group_));
  }

  void add_block(int block, Bucket& open) {
    const std::vector<Parameter>& parameters = work_[workload_.model().blocks[block]].parameters;
    for (int i = static_cast<int>(parameters.size()) - 1; i >= 0; --i) {
      const Parameter& parameter = parameters[i];
      if (parameter.group != group_ || parameter.sparse) continue;
      if (!parameter.trainable && !rules_.sharding().weights) continue;
      if (parameter.tie == Tie::copied) {
        // Alone in a bucket, the two copies are cut into the same shards.
        Bucket alone{.group = group_, .tied = true};
        add(alone, block, i, parameter);
        close(alone);
      } else if (parameter.tie == Tie::none) {
        add(open, block, i, parameter);
        if (open.shard.trainable >= capacity_ && !parameter.packed) close(open);
      }
    }
  }

  void add(Bucket& bucket, int block, int index, const Parameter& parameter) const {
    if (bucket.ranges.empty() || bucket.ranges.back().block != block) {
      bucket.ranges.push_back({block, index, index + 1});
    }
    bucket.ranges.back().first = index;
    bucket.shard += shard_of(parameter, rules_.storage());
  }

  void close(Bucket& bucket) {
    if (!bucket.ranges.empty()) buckets_.push_back(std::exchange(bucket, {group_}));
  }

  const Workload& workload_;
  const ModelWork& work_;
  StateRules rules_;
  ParameterGroup group_;
  double capacity_;
  std::vector<Bucket>& buckets_;
};

}  // namespace

std::vector<Bucket> make_buckets(const Workload& workload, const ModelWork& work,
                                 std::span<const Chunk> chunks) {
  std::vector<Bucket> buckets;
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    Packer packer(workload, work, group, buckets);
    for (const Chunk& chunk : chunks) packer.pack(chunk);
  }
  std::ranges::stable_sort(buckets, std::greater(), &Bucket::first_block);
  return buckets;
}

CommSequence gather_comms(const Workload& workload, const StateRules& rules, ParameterGroup group,
                          const ParameterShard& shard) {
  CommSequence comms;
  if (workload.layout.offload == Offload::all) {
    const Bytes weights = rules.storage().weight * shard.trainable + shard.frozen;
    comms.add({Collective::send, Axis::to_device, weights / rules.ranks(group)});
  }
  if (rules.sharding().optimizer && rules.ranks(group) > 1) {
    const ParameterShard sent = rules.sharding().weights ? shard : ParameterShard{shard.trainable};
    comms.add({Collective::all_gather, data_axis(group), rules.gathered_bytes(sent)});
  }
  return comms;
}

CommSequence reduce_comms(const Workload& workload, const StateRules& rules, ParameterGroup group,
                          const ParameterShard& shard) {
  const double mine = rules.owned(group, shard.trainable);
  const Bytes reduced = rules.storage().reduced;
  CommSequence comms;
  const Relaxations& relaxed = workload.recipe.relaxed;
  // Averaging every few steps is spread over them.
  const Bytes sent = shard.trainable * reduced / (relaxed.compression * real(relaxed.local_steps));
  if (relaxed.parameter_servers > 0) {
    // Gradients go out and weights come back. A server has one rank's link, which its workers share.
    const double sharing = std::max(1.0, rules.ranks(group) / real(relaxed.parameter_servers));
    const Bytes pulled = shard.trainable * rules.storage().weight;
    comms.add({Collective::send, data_axis(group), sharing * (sent + pulled)});
  } else if (rules.ranks(group) > 1) {
    const Collective sum = rules.sharding().optimizer ? Collective::reduce_scatter : Collective::all_reduce;
    comms.add({sum, data_axis(group), sent});
  }
  if (group == ParameterGroup::dense && workload.mesh().size(Axis::replica) > 1) {
    comms.add({Collective::all_reduce, Axis::replica, mine * reduced});
  }
  if (workload.layout.offload != Offload::none) {
    comms.add({Collective::send, Axis::to_host, mine * rules.host_gradient()});
  }
  return comms;
}

CommSequence send_comms(const Workload& workload, Pass pass) {
  const Layout& layout = workload.layout;
  const Axis axis = pass == Pass::forward ? Axis::next_stage : Axis::previous_stage;
  const Bytes bytes = stream_bytes(workload);
  if (!workload.stack.scatters_messages || layout.tp == 1 || layout.sequence_parallel) {
    return CommSequence().add({Collective::send, axis, bytes});
  }
  return CommSequence()
      .add({Collective::send, axis, bytes / real(layout.tp)})
      .add({Collective::all_gather, Axis::tensor, bytes});
}

}  // namespace meshplan
