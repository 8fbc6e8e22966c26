// What fills a rank's memory at one moment of the step.
#pragma once

#include "model/lowering/program.hpp"

namespace meshplan {

// Tensors of one origin, such as what one operation saves in every layer.
struct HeldTensors {
  enum class Origin : std::uint8_t {
    saved,        // An operation keeps them for its backward.
    checkpoints,  // They are the inputs of recomputed layers.
    buffers,
    running,  // They belong to the action that is under way.
    other,    // They are the rest of their part.
  };

  Origin origin = Origin::other;
  MemoryPart part = MemoryPart::activations;
  std::string name;  // It is that of the operation, or of the kind of buffer.
  Count count = 0;   // It is zero where they are not counted.
  Bytes bytes;
};

// Splits up `held`, which is what the stage holds during one of its actions. The largest come first.
std::vector<HeldTensors> held_tensors(const ModelWork& work, const StageProgram& stage, std::size_t action,
                                      const MemoryParts& held);

}  // namespace meshplan
