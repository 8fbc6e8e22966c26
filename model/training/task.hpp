// What a step does with each micro-batch: a sequence of phases, each a pass of one module. Plain training is
// one phase over one module. A reference model or a teacher is a further phase that only infers.
#pragma once

#include <memory>

#include "model/arch/architecture.hpp"
#include "model/training/stack.hpp"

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
  Count sequences = 1;   // It runs this many for each sample of the micro-batch.
  bool adapters = true;  // Without them, the trained module is its own reference.
  bool operator==(const Phase&) const = default;
};

// The first module is the trained one, and the last phase trains it.
struct Task {
  std::vector<Module> modules;
  std::vector<Phase> phases;
  // The other phases then follow the trained one's forward, while its activations are held.
  bool trains_first = false;
  bool operator==(const Task&) const = default;
};

inline std::shared_ptr<const Task> plain_training(std::shared_ptr<const Architecture> model) {
  return std::make_shared<Task>(Task{{{std::move(model)}}, {{}}});
}

// Whether routed experts get adapters, and whether quantising takes them in.
bool adapts_experts(const Lora& lora, const Stack& stack, const Architecture& model);
bool quantises_experts(const Lora& lora, const Stack& stack, const Architecture& model);

// The phases of the recipe's task. `teacher` may be null.
std::shared_ptr<const Task> task_of(const Recipe& recipe, const Stack& stack,
                                    std::shared_ptr<const Architecture> model,
                                    std::shared_ptr<const Architecture> teacher);

}  // namespace meshplan
