// ZB-H1 (Qi et al., Zero Bubble Pipeline Parallelism, 2024) is 1F1B in which a stage puts off as many weight
// gradients as there are stages before it, and runs them where the bubble would be. With several chunks a
// stage it is PyTorch's ScheduleInterleavedZeroBubble.
#include "model/schedules/schedule.hpp"

namespace meshplan {

static StageOrder zero_bubble_order(const Pipeline& pipeline, Count stage) {
  const Count later_stages = pipeline.stages - 1 - stage;
  StageOrder order;
  StageOrder weights;
  Count done = 0;
  for (ScheduleAction action :
       alternate_after(warm_up_of_last_stage(pipeline) + later_stages, pipeline, stage)) {
    if (action.pass == Pass::backward) {
      weights.emplace_back(action).gradients = Gradients::weight;
      action.gradients = Gradients::input;
    }
    order.push_back(action);
    if (std::ssize(weights) - done > stage) order.push_back(weights[done++]);
  }
  order.insert(order.end(), weights.begin() + done, weights.end());
  return order;
}

constinit const PipelineSchedule kZeroBubble{
    .title = "ZB-H1", .order = zero_bubble_order, .interleaves = true, .splits_backward = true};

}  // namespace meshplan
