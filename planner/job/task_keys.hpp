// The keys of a task that have logic of their own. Each reader gets its key's section.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

// The task that the other keys of `training` suggest, for a job that names none.
TaskKind implied_task(const Fields& training);

void read_teacher(const Fields& fields, Job& job);
JobEdits write_teacher(const Job& job);

// Gives a rollout's open lengths what `seq_len` leaves, or an open `seq_len` their sum.
void read_rollout_lengths(const Fields& fields, Job& job);

}  // namespace meshplan
