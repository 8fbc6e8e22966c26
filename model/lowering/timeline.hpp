// What ran when, on one rank of each stage. The simulator and the worker both hand one back.
#pragma once

#include <optional>
#include <vector>

#include "model/ops/memory_parts.hpp"
#include "model/training/mesh.hpp"

namespace meshplan {

// What the compute stream spends a step on. Communication counts only while compute waits for it.
enum class TimePart : std::uint8_t {
  forward,
  backward,
  recompute,
  optimizer,
  copies,
  host,  // the device waits for kernels to be launched
  data_parallel,
  tensor_parallel,
  context_parallel,
  expert_parallel,
  pipeline_transfers,
  pipeline_bubble,
  offload,
};
constexpr auto enum_names(TimePart /*tag*/) {
  return names("forward", "backward", "recompute", "optimizer", "copies", "host", "data_parallel",
               "tensor_parallel", "context_parallel", "expert_parallel", "pipeline_transfers",
               "pipeline_bubble", "offload");
}

using TimeParts = EnumMap<TimePart, Seconds>;

constexpr bool waits_for_others(TimePart part) {
  return part >= TimePart::data_parallel && part != TimePart::offload;
}

// The part that a wait on an axis counts toward.
constexpr TimePart exposed_as(Axis axis) {
  switch (axis) {
    case Axis::tensor: return TimePart::tensor_parallel;
    case Axis::context: return TimePart::context_parallel;
    case Axis::expert_tensor:
    case Axis::expert: return TimePart::expert_parallel;
    case Axis::next_stage:
    case Axis::previous_stage:
    case Axis::tied: return TimePart::pipeline_transfers;
    case Axis::to_host:
    case Axis::to_device: return TimePart::offload;
    default: return TimePart::data_parallel;
  }
}

struct Span {
  std::optional<Axis> lane;  // a communicator, or else the compute stream
  TimePart part = TimePart::forward;
  int action = 0;  // in the stage's program
  Seconds start;
  Seconds end;
};

struct StageTimeline {
  TimeParts parts;  // they add up to the step
  std::vector<Span> spans;
  std::vector<Seconds> action_ends;  // this and `spans` are kept only on request
};

struct Timeline {
  Seconds step;
  std::vector<StageTimeline> stages;
};

}  // namespace meshplan
