// PipeDream (Narayanan et al., 2019) is 1F1B without the flush at the end of a step.
#include "model/schedules/schedule.hpp"

namespace meshplan {

constinit const PipelineSchedule kPipeDream{
    .title = "1F1B",
    .order = [](const Pipeline& pipeline, Count stage) { return kOneFOneB.order(pipeline, stage); },
    .flushes = false};

}  // namespace meshplan
