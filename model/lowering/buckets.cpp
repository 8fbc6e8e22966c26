#include "model/lowering/buckets.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace meshplan {
namespace {

// Fills the buckets of one group, taking parameters from last to first.
class Packer {
 public:
  Packer(const StateRules& rules, const ModelWork& work, ParameterGroup group, std::vector<Bucket>& buckets)
      : workload_(rules.workload()),
        work_(work),
        rules_(rules),
        group_(group),
        capacity_(capacity()),
        buckets_(buckets) {}

  void pack(Chunk chunk, const PhaseWork& phase) {
    const Module& module = workload_.task->modules[phase.phase.module];
    storage_ = rules_.storage().of(module);
    const FrozenSharding units = module.trained ? FrozenSharding::blocks : storage_.other_sharding;
    if (units == FrozenSharding::none) return;
    // A tied head reads the embedding's table, so the two are gathered together.
    const bool has_root = workload_.stack.root_unit || module.architecture->is_tied();
    Bucket open{group_};
    Bucket root{group_};
    for (int block = chunk.end - 1; block >= chunk.first; --block) {
      const bool is_an_end = block == phase.first || block == phase.end - 1;
      const bool in_root =
          rules_.sharding().weights && (units == FrozenSharding::one_unit || (has_root && is_an_end));
      add_block(block, in_root ? root : open);
      if (rules_.sharding().weights) close(open);
    }
    close(open);
    close(root);
  }

 private:
  [[nodiscard]] double capacity() const {
    const Stack& stack = workload_.stack;
    // With nothing to overlap, a resident buffer goes in one piece.
    if (rules_.sharding().weights || (!stack.overlap && rules_.keeps_whole_gradients())) {
      return std::numeric_limits<double>::infinity();
    }
    return std::max(real(stack.bucket), real(stack.bucket_per_rank) * rules_.ranks(group_));
  }

  void add_block(int block, Bucket& open) {
    const std::vector<Parameter>& parameters = work_.block(block).parameters;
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
    bucket.shard += shard_of(parameter, storage_);
  }

  void close(Bucket& bucket) {
    if (!bucket.ranges.empty()) buckets_.push_back(std::exchange(bucket, {group_}));
  }

  const Workload& workload_;
  const ModelWork& work_;
  const StateRules& rules_;
  Storage storage_;
  ParameterGroup group_;
  double capacity_;
  std::vector<Bucket>& buckets_;
};

}  // namespace

std::vector<Bucket> make_buckets(const StateRules& rules, const ModelWork& work, const Chunks& chunks,
                                 Count stage) {
  const Pipeline pipeline = rules.workload().pipeline();
  std::vector<Bucket> buckets;
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    Packer packer(rules, work, group, buckets);
    for (Count index = 0; index < pipeline.virtual_stages; ++index) {
      for (Count phase = 0; phase < chunks.phases; ++phase) {
        if (work.phases[phase].to_weights == 0)
          packer.pack(chunks[pipeline.chunk_at(stage, index)][phase], work.phases[phase]);
      }
    }
  }
  std::ranges::stable_sort(buckets, std::greater(), &Bucket::first_block);
  return buckets;
}

}  // namespace meshplan
