// Megatron's interleaved 1F1B (Narayanan et al., 2021) gives a stage several chunks, which shrinks the
// bubble.
#include <algorithm>

#include "model/schedules/schedule.hpp"

namespace meshplan {

static StageOrder interleaved_order(const Pipeline& pipeline, Count stage) {
  if (pipeline.virtual_stages == 1) return kOneFOneB.order(pipeline, stage);
  // A whole round passes through all chunks but the last, and one micro-batch goes to the last stage and
  // back.
  const Count longest_round = std::min(pipeline.micro_batches, pipeline.with_periods(1).micro_batches);
  const Count later_stages = pipeline.stages - 1 - stage;
  return alternate_after((pipeline.virtual_stages - 1) * longest_round + 2 * later_stages + 1, pipeline,
                         stage);
}

constinit const PipelineSchedule kInterleaved{
    .title = "1F1B", .order = interleaved_order, .interleaves = true};

}  // namespace meshplan
