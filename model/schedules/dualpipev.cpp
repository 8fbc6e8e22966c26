// DualPipeV (deepseek-ai/DualPipe) has ZB-V's placement, but splits backward only while the pipeline fills
// and drains. DeepSeek runs each pair of a forward and a backward at once. PyTorch runs one after the other
// and then sends both results, and so does this.
#include <algorithm>

#include "model/schedules/schedule.hpp"

namespace meshplan {

static StageOrder dualpipev_order(const Pipeline& pipeline, Count stage) {
  const Count later = pipeline.stages - 1 - stage;
  const Count up_to_here = stage + 1;
  const Count steady = std::max<Count>(0, pipeline.micro_batches - 2 * pipeline.stages) + up_to_here;
  OrderWriter out(pipeline, stage);
  for (Count i = 0; i < 2 * later; ++i) out.forward(0);
  for (Count i = 0; i < up_to_here; ++i) {
    out.forward(0);
    out.forward(1);
  }
  for (Count i = 0; i < later; ++i) {
    out.input_gradient(1);
    out.weight_gradient();
    out.forward(1);
  }
  for (Count i = 0; i < steady + later; ++i) {
    // The last stage's first backward is not paired, so that its forward does not wait for it.
    const bool is_paired = i < steady && (i > 0 || later > 0);
    if (i < steady && !is_paired) out.forward(0);
    is_paired ? out.pair(0) : out.backward(1);
    out.pair(1);
  }
  // The chunks take turns to drain, and the second half of these passes is split.
  for (Count i = 0; i < 2 * up_to_here; ++i)
    i < up_to_here ? out.backward(1 - i % 2) : out.input_gradient(1 - i % 2);
  for (Count i = 0; i < later; ++i) {
    out.weight_gradient();
    out.input_gradient(0);
  }
  return out.finish();
}

constinit const PipelineSchedule kDualPipeV{.title = "DualPipeV",
                                            .order = dualpipev_order,
                                            .placement = Placement::v,
                                            .usual_virtual_stages = 2,
                                            .splits_backward = true};

}  // namespace meshplan
