// 1F1B (Narayanan et al., 2021) starts a backward as soon as the first micro-batch has reached the last
// stage.
#include "model/schedules/schedule.hpp"

namespace meshplan {

constinit const PipelineSchedule kOneFOneB{.title = "1F1B",
                                           .order = [](const Pipeline& pipeline, Count stage) {
                                             return alternate_after(pipeline.stages - stage, pipeline, stage);
                                           }};

}  // namespace meshplan
