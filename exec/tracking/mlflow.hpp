// MLflow's REST interface, under the variables that its own client reads.
#pragma once

#include "exec/tracking/tracking.hpp"

namespace meshplan {

bool mlflow_is_wanted();

// Retries for at most `patience`. Returns what it had to leave out, if anything. Throws HttpError, whose
// message holds no secret; If the run exists by then, `run.id` is set, so a second try adds no other.
Message send_to_mlflow(Tracked& run, Seconds patience);

// Never throws, and soon gives up. Returns a line for the user: the run's id, or where it is kept.
Message send_or_keep(Tracked run);

}  // namespace meshplan
