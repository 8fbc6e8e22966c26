// What a layout is, why it fails, and what limits its speed.
#pragma once

#include "planner/job/family.hpp"
#include "planner/job/job.hpp"
#include "sim/prediction.hpp"

namespace meshplan {

// "tp 2 x pp 4 x dp 8".
Message describe_mesh(const Workload& workload);

// "FSDP with micro-batch 1, 8 accumulation steps and no recomputation".
Message describe_layout(const Workload& workload);

// What overflows, and by how much.
Message describe_overflow(const MemoryUse& memory, const Node& node);

// A probability as it is shown.
Percent chance_of(double probability);

// Why a layout family has no layout at all in a framework.
Message describe_absence(const Job& job, const std::shared_ptr<const Framework>& framework, Family family,
                         const std::function<std::optional<Message>(const Scenario&)>& further_refusal);

enum class Bottleneck : std::uint8_t { compute, communication, pipeline_bubble, host, offload, generation };
constexpr auto enum_names(Bottleneck /*tag*/) {
  return names("compute", "communication", "pipeline-bubble", "host", "offload", "generation");
}

Bottleneck bottleneck_of(const StepTime& time);

// "Bound by compute; 4% of the step is exposed communication."
Message describe_bottleneck(const StepTime& time);

}  // namespace meshplan
