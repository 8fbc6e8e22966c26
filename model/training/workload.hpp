// Everything that decides a step program. It knows how many GPUs there are, but not which.
#pragma once

#include <memory>

#include "model/training/framework.hpp"
#include "model/training/mesh.hpp"
#include "model/training/task.hpp"

namespace meshplan {

struct Workload {
  std::shared_ptr<const Task> task;
  std::shared_ptr<const Framework> framework;  // It says what may run; `stack` says how.
  Recipe recipe;
  Stack stack;
  Layout layout;
  Count gpus = 1;                   // These train. A rollout's server has others.
  std::vector<Count> stage_layers;  // Each chunk of the pipeline has this many, where the job says so.

  // The model that is trained.
  [[nodiscard]] const Architecture& model() const { return *task->modules.front().architecture; }
  [[nodiscard]] Mesh mesh() const { return {layout, gpus}; }
  [[nodiscard]] Count micro_batches() const {
    return recipe.global_batch / (mesh().dp() * layout.micro_batch);
  }
  [[nodiscard]] Offload offload() const { return stack.streams_weights ? Offload::all : layout.offload; }
  [[nodiscard]] const PipelineSchedule& schedule() const {
    return recipe.relaxed.async_pipeline ? kPipeDream : schedule_of(layout);
  }
  [[nodiscard]] Pipeline pipeline() const {
    return {&schedule(), layout.pp, layout.virtual_stages, micro_batches()};
  }
};

}  // namespace meshplan
