// The space that `plan` searches, as a tree. docs/planner.md says what it leaves out.
#pragma once

#include <functional>

#include "planner/job/family.hpp"
#include "planner/job/job.hpp"
#include "planner/search/compute_bound.hpp"

namespace meshplan {

using Layouts = std::vector<Layout>;

// The layouts of a family that keep the job's choices. At each level, simpler settings come first.
class Space {
 public:
  Space(Job job, std::shared_ptr<const Framework> framework, Family family);
  Space(const Space&) = delete;  // It points into itself.
  Space& operator=(const Space&) = delete;

  [[nodiscard]] const Job& job() const { return job_; }

  // The first level chooses the degrees, the strategy and its shard group.
  [[nodiscard]] Layouts meshes() const;

  // The second chooses the settings that decide what a block does.
  [[nodiscard]] Layouts blocks(const Layout& mesh) const;

  // The third chooses the chunks, the schedule and offload.
  [[nodiscard]] Layouts placements(const Layout& blocks) const;

  [[nodiscard]] BubbleRemedies bubble_remedies(const Layout& mesh) const;

  // A leaf counts only if it passes the rules and the framework runs it.
  [[nodiscard]] bool runs(const Layout& layout) const;
  [[nodiscard]] bool any_runs(const Layout& blocks) const;
  [[nodiscard]] Count count(const Layout& mesh) const;

  // The result is valid until the next call.
  [[nodiscard]] const Scenario& scenario(const Layout& layout) const;

 private:
  [[nodiscard]] bool may(const Layout& layout, Parallelism kind) const;
  [[nodiscard]] bool may_interleave(const Layout& mesh) const;
  [[nodiscard]] bool tries(Schedule schedule, const Layout& layout) const;

  void split_dense(Layouts& layouts) const;
  void split_experts(Layouts& layouts) const;
  void split_sequence(Layouts& layouts) const;
  void split_batch(Layouts& layouts) const;
  void split_pipeline(Layouts& layouts) const;
  void add_recomputation(Layouts& layouts) const;
  void add_offload(Layouts& layouts) const;

  Job job_;
  const LayoutChoices& pins_;
  const Architecture& model_;
  std::shared_ptr<const Framework> framework_;
  Family family_;
  Count gpus_;
  std::vector<Count> micro_batches_;
  std::vector<Count> stage_counts_;
  std::vector<Recompute> policies_;
  mutable EnumMap<Strategy, std::optional<Scenario>> scenarios_;
};

// Visits every leaf that runs.
void enumerate(const Job& job, const std::shared_ptr<const Framework>& framework, Family family,
               const std::function<void(const Scenario&)>& visit);

}  // namespace meshplan
