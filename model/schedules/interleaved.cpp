// Megatron's interleaved 1F1B (Narayanan et al., 2021) gives a stage several chunks, which shrinks the
// bubble.
#include "model/schedules/schedule.hpp"

namespace meshplan {

static StageOrder interleaved_order(const Pipeline& pipeline, Count stage) {
  if (pipeline.virtual_stages == 1) return kOneFOneB.order(pipeline, stage);
  // One micro-batch goes to the last stage and back.
  const Count later_stages = pipeline.stages - 1 - stage;
  return alternate_after(warm_up_of_last_stage(pipeline) + 2 * later_stages, pipeline, stage);
}

constinit const PipelineSchedule kInterleaved{
    .title = "1F1B", .order = interleaved_order, .usual_virtual_stages = 2, .interleaves = true};

}  // namespace meshplan
