// ZB-V (Qi et al., Zero Bubble Pipeline Parallelism, 2024, section 6) lays the model down the stages and back
// up, so the first stage also has the loss. It has 1F1B's memory, and no bubble if a forward pass and the two
// halves of a backward take equally long.
#include <algorithm>

#include "model/schedules/schedule.hpp"

namespace meshplan {

static StageOrder zbv_order(const Pipeline& pipeline, Count stage) {
  const Count from_here = pipeline.stages - stage;
  const Count micro_batches = std::max(pipeline.micro_batches, 2 * pipeline.stages - 1);
  OrderWriter out(pipeline, stage);
  const auto both_halves = [&](Count index) {
    out.input_gradient(index);
    out.weight_gradient(index);
  };
  // The first micro-batch goes down to the last stage and comes back.
  for (Count i = 1; i < 2 * from_here; ++i) out.forward(0);
  for (Count i = 0; i < stage; ++i) {
    out.forward(1);
    out.forward(0);
  }
  const Count started = 2 * from_here - 1 + stage;
  for (Count i = 0; i < from_here; ++i) {
    out.forward(1);
    both_halves(1);
  }
  for (Count i = 0; i < micro_batches - pipeline.stages; ++i) {
    if (started + i < micro_batches) out.forward(0);
    both_halves(0);
    out.forward(1);
    both_halves(1);
  }
  // The stages before this one wait for its input gradients, so those go first.
  for (Count i = 0; i < stage; ++i) {
    out.input_gradient(0);
    out.input_gradient(1);
  }
  for (Count i = 0; i < from_here; ++i) both_halves(0);
  for (Count i = 0; i < stage; ++i) out.weight_gradient(1);
  return out.finish();
}

constinit const PipelineSchedule kZbv{.title = "ZB-V",
                                      .order = zbv_order,
                                      .placement = Placement::v,
                                      .usual_virtual_stages = 2,
                                      .splits_backward = true};

}  // namespace meshplan
