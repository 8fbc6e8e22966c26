// Lower bounds that hold for many layouts at once, so that a search can pass over them, or over a whole
// cluster, without pricing any.
#pragma once

#include <map>

#include "planner/job/job.hpp"
#include "planner/search/work_cache.hpp"
#include "sim/bounds/layout_bound.hpp"

namespace meshplan {

// It bounds the layouts that differ only in their micro-batch, their recomputation and their pipeline.
struct BlockBound {
  Seconds work;  // A sample's passes take this GPU time, with the collectives inside them.
  Seconds host;  // The host takes this to launch one micro-batch's layers.
};

// It bounds a job in one framework on one kind of GPU, however many of them there are.
class ComputeBound {
 public:
  ComputeBound(const Job& job, const std::shared_ptr<const Framework>& framework, WorkCache& cache);

  // The GPU time that a sample's kernels take when nothing is lost to splitting them.
  [[nodiscard]] Seconds work(Strategy strategy, Recompute recompute) const {
    return work_[strategy][recompute];
  }
  [[nodiscard]] Seconds recomputation(Strategy strategy, Recompute recompute) const {
    return recomputation_[strategy][recompute];
  }
  [[nodiscard]] Seconds least_work() const { return least_work_; }

  // The answer is kept, since it is the same for most sizes of cluster. Any thread may ask.
  [[nodiscard]] BlockBound split(const Scenario& scenario, ByteRate network_rate, WorkCache& cache) const;

  // These are the whole model's.
  [[nodiscard]] const ParameterShards& shards(Strategy strategy) const { return shards_[strategy]; }

  // It is infinite where the cluster cannot hold the weights and the optimizer's state.
  [[nodiscard]] Seconds step(const Job& job, const Cluster& cluster) const;

 private:
  EnumMap<Strategy, EnumMap<Recompute, Seconds>> work_;
  EnumMap<Strategy, EnumMap<Recompute, Seconds>> recomputation_;  // It is a part of `work_`.
  EnumMap<Strategy, ParameterShards> shards_;
  Seconds least_work_ = kForever;
  Bytes state_;

  struct Splits {
    std::mutex mutex;
    ByBlockInputs<std::map<std::tuple<Count, double, NetworkKind>, BlockBound>> kept;
  };
  std::shared_ptr<Splits> splits_ = std::make_shared<Splits>();
};

// What the layouts on a mesh may do about a pipeline's bubble.
struct BubbleRemedies {
  bool interleaves = false;
  bool splits_backward = false;
  bool splits_with_recomputation = false;
};

// It bounds the layouts on one mesh.
class MeshBound {
 public:
  MeshBound(const Scenario& mesh, const ComputeBound& compute, ByteRate network_rate, BubbleRemedies remedies,
            const EnumMap<Offload, bool>& offloads);

  // Whether a GPU has room for its state.
  [[nodiscard]] bool may_fit() const { return may_fit_; }

  // Whether it also has room for whole gradients, if the layout's micro-batch makes it keep them.
  [[nodiscard]] bool may_fit(const Layout& layout) const {
    return may_accumulate_ || real(layout.micro_batch) * gpus_ >= batch_ * real(layout.gpus_per_replica());
  }

  // Each further chunk that a stage holds sends the messages once more, though in a V one of them goes the
  // other way.
  [[nodiscard]] Seconds messages(const Layout& layout) const {
    return messages_ * real(has_ends_apart(layout) ? layout.virtual_stages : 1);
  }

  // It holds for any micro-batch.
  [[nodiscard]] Seconds any_step(Seconds work) const {
    return std::max(
        {work * (batch_ / gpus_), messages_, each_micro_batch_ ? busiest_link_ : gather_ + reduce_});
  }

  // `layout` has the micro-batch. The times are those of a BlockBound.
  [[nodiscard]] Seconds step(const Layout& layout, Seconds work, Seconds host = {}) const;

 private:
  double batch_;
  double gpus_;
  BubbleRemedies remedies_;
  bool flushes_;
  bool may_fit_ = true;
  bool may_accumulate_ = true;
  bool each_micro_batch_ = false;
  bool overlap_;
  Seconds gather_;  // This and the next are those of an average stage.
  Seconds reduce_;
  Seconds busiest_link_;
  Seconds messages_;
};

// The GPU time of a sample's passes through these blocks, with the collectives inside them.
Seconds sample_work(const Layout& layout, const LayoutBound& blocks);

}  // namespace meshplan
