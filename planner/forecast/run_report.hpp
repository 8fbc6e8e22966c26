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
  std::optional<Message> failure;
  Messages notes;

  [[nodiscard]] bool is_rehearsal() const { return request.transport == Transport::rehearsal; }

  // The forecast's parts for the stage that was measured.
  [[nodiscard]] const TimeParts& predicted_parts() const;

  // In a rehearsal, the rank's own work as measured and its waits for others as simulated.
  [[nodiscard]] bool is_simulated(TimePart part) const;
  [[nodiscard]] TimeParts parts() const;
};

}  // namespace meshplan
