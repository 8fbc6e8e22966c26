// The `cluster` of a job.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

// The forms that leave a choice: `any`; a list, or names between commas; a list or a range of sizes.
bool is_any(const Value& value);
bool is_several(const Value& value);
bool is_range(const Value& nodes);

// Turns `8xH100`, given as the gpu, the gpus or the node, into keys of their own. Beside a size it counts the
// GPUs of a node, and alone all of them.
void spell_out_gpus(Value& job);

// Refuses a section that asks for a search, which is for read_cluster_space.
void read_cluster(const Fields& fields, Job& job);

JobEdits write_cluster(const Job& job);

}  // namespace meshplan
