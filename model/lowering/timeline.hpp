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
  host,  // The device waits for kernels to be launched.
  data_parallel,
  tensor_parallel,
  context_parallel,
  expert_parallel,
  pipeline_transfers,
  pipeline_bubble,
  offload,
  inference,  // A reference or a teacher runs, or the trained model scores a rollout.
  generation,
  weight_sync,
};
constexpr auto enum_names(TimePart /*tag*/) {
  return names("forward", "backward", "recompute", "optimizer", "copies", "host", "data_parallel",
               "tensor_parallel", "context_parallel", "expert_parallel", "pipeline_transfers",
               "pipeline_bubble", "offload", "inference", "generation", "weight_sync");
}

constexpr bool is_of_some_tasks(TimePart part) { return part >= TimePart::inference; }

using TimeParts = EnumMap<TimePart, Seconds>;

enum class Activity : std::uint8_t { block_pass, other_kernels, waits_for_host, waits_for_ranks, offload };

constexpr Activity activity_of(TimePart part) {
  switch (part) {
    case TimePart::forward:
    case TimePart::backward:
    case TimePart::inference:
    case TimePart::recompute: return Activity::block_pass;
    case TimePart::optimizer:
    case TimePart::generation:
    case TimePart::copies: return Activity::other_kernels;
    case TimePart::host: return Activity::waits_for_host;
    case TimePart::offload: return Activity::offload;
    default: return Activity::waits_for_ranks;
  }
}

constexpr bool waits_for_others(TimePart part) { return activity_of(part) == Activity::waits_for_ranks; }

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
  std::optional<Axis> lane;  // It is a communicator, or else the compute stream.
  TimePart part = TimePart::forward;
  int action = 0;  // It indexes the stage's program.
  Seconds start;
  Seconds end;
};

struct StageTimeline {
  TimeParts parts;  // They add up to the step.
  std::vector<Span> spans;
  std::vector<Seconds> action_ends;  // This and `spans` are kept only on request.
};

struct Timeline {
  Seconds step;
  std::vector<StageTimeline> stages;
};

}  // namespace meshplan
