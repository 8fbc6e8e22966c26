#pragma once

#include <cstdint>

#include "base/enums.hpp"
#include "base/units.hpp"

namespace meshplan {

enum class MemoryPart : std::uint8_t {
  weights,
  gradients,
  optimizer,
  activations,
  logits,
  buffers,  // These hold gathered weights, and anything else on its way between GPUs.
  temporaries,
  rollout,  // An engine's copy of the weights, and the KV cache.
};
constexpr auto enum_names(MemoryPart /*tag*/) {
  return names("weights", "gradients", "optimizer", "activations", "logits", "buffers", "temporaries",
               "rollout");
}

constexpr bool is_of_some_tasks(MemoryPart part) { return part == MemoryPart::rollout; }

using MemoryParts = EnumMap<MemoryPart, Bytes>;

inline const MemoryParts& larger(const MemoryParts& a, const MemoryParts& b) {
  return b.total() > a.total() ? b : a;
}

}  // namespace meshplan
