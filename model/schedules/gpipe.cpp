// GPipe (Huang et al., 2019) runs every forward before any backward.
#include "model/schedules/schedule.hpp"

namespace meshplan {

constinit const PipelineSchedule kGPipe{.title = "GPipe", .order = [](const Pipeline& pipeline, Count stage) {
                                          return alternate_after(pipeline.micro_batches, pipeline, stage);
                                        }};

}  // namespace meshplan
