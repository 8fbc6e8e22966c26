// Everything that decides a step program. It knows how many GPUs there are, but not which.
#pragma once

#include <memory>

#include "model/arch/architecture.hpp"
#include "model/training/framework.hpp"
#include "model/training/mesh.hpp"

namespace meshplan {

struct Workload {
  std::shared_ptr<const Architecture> model;
  std::shared_ptr<const Framework> framework;
  Recipe recipe;
  Layout layout;
  Count gpus = 1;

  [[nodiscard]] Mesh mesh() const { return {layout, gpus}; }
  [[nodiscard]] Count micro_batches() const {
    return recipe.global_batch / (mesh().dp() * layout.micro_batch);
  }
  [[nodiscard]] const DataParallel& data_parallel() const {
    return framework->strategies[layout.strategy].data_parallel;
  }
};

}  // namespace meshplan
