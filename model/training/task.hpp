// What a step does with each micro-batch: a sequence of phases, each a pass of one module. Plain training is
// one phase over one module. A reference model or a teacher is a further phase that only infers.
#pragma once

#include <memory>

#include "model/arch/architecture.hpp"

namespace meshplan {

// A model whose weights the GPUs hold.
struct Module {
  std::shared_ptr<const Architecture> architecture;
  bool trained = true;  // A frozen module has no gradients, adapters or optimizer state.
  bool operator==(const Module&) const = default;
};

enum class PhaseKind : std::uint8_t {
  train,  // Forward saves what backward needs.
  infer,  // Forward alone, as under torch.no_grad().
};

struct Phase {
  int module = 0;
  PhaseKind kind = PhaseKind::train;
  Count sequences = 1;  // It runs this many for each sample of the micro-batch.
  bool operator==(const Phase&) const = default;
};

// The first module is the trained one, and the last phase trains it.
struct Task {
  std::vector<Module> modules;
  std::vector<Phase> phases;
  bool operator==(const Task&) const = default;
};

inline std::shared_ptr<const Task> plain_training(std::shared_ptr<const Architecture> model) {
  return std::make_shared<Task>(Task{{{std::move(model)}}, {{}}});
}

}  // namespace meshplan
