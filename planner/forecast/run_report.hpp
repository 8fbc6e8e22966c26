// A forecast, and what happened when its plan was run.
#pragma once

#include "model/protocol/measurement.hpp"
#include "model/protocol/request.hpp"
#include "planner/forecast/forecast.hpp"

namespace meshplan {

struct RunReport {
  Job job;  // This is the job as it was run.
  Forecast forecast;
  WorkerRequest request;
  std::string device_title;  // In a rehearsal, the device that ran need not be the job's.
  Count rehearsed_rank = 0;
  Measurement measured;
  std::vector<KernelCheck> kernels;
  std::vector<CheckpointSample> saves;
  std::optional<CheckpointSample> loaded;
  Seconds restart;  // It lasts from the start of the workers until they have loaded.
  std::optional<Message> failure;
  Messages notes;

  [[nodiscard]] bool is_rehearsal() const { return request.transport == Transport::rehearsal; }

  // The forecast's parts for the stage that was measured.
  [[nodiscard]] const TimeParts& predicted_parts() const {
    const StepTime& time = forecast.prediction.time;
    return is_rehearsal() ? time.stages[request.workload.mesh().pipeline().index_of(rehearsed_rank)]
                          : time.parts;
  }

  // In a rehearsal, the rank's own work as measured and its waits for others as simulated.
  [[nodiscard]] bool is_simulated(TimePart part) const { return is_rehearsal() && waits_for_others(part); }
  [[nodiscard]] TimeParts parts() const {
    TimeParts parts = measured.parts();
    for (const TimePart part : all_of<TimePart>()) {
      if (is_simulated(part)) parts[part] = predicted_parts()[part];
    }
    return parts;
  }
};

}  // namespace meshplan
