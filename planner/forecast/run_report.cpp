#include "planner/forecast/run_report.hpp"

namespace meshplan {

const TimeParts& RunReport::predicted_parts() const {
  const StepTime& time = forecast.prediction.time;
  return is_rehearsal() ? time.stages[request.workload.mesh().pipeline().index_of(rehearsed_rank)]
                        : time.parts;
}

bool RunReport::is_simulated(TimePart part) const { return is_rehearsal() && waits_for_others(part); }

TimeParts RunReport::parts() const {
  TimeParts parts = measured.parts();
  for (const TimePart part : all_of<TimePart>()) {
    if (is_simulated(part)) parts[part] = predicted_parts()[part];
  }
  return parts;
}

}  // namespace meshplan
