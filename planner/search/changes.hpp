// Changes to a job that save memory. Each list goes from the smallest change of its kind to the largest.
#pragma once

#include "planner/job/job_edit.hpp"

namespace meshplan {

struct Change {
  Message description;
  JobEdits edits;
};

// None where the edits contradict the rest of the job.
std::optional<Job> edited_if_valid(const Job& job, const JobEdits& edits);

Message title_of(SearchedSwitch which);

// These leave what is learned the same, but are not the planner's to choose.
std::vector<Change> leaner_stacks(const Job& job, const Framework& framework);

std::vector<Change> lighter_recipes(const Job& job, const Framework& framework);
std::vector<Change> adapters(const Job& job);
std::vector<Change> shorter_sequences(const Job& job);

// It goes up to this many times the nodes.
std::vector<Change> more_gpus(const Job& job, Count most_growth);

}  // namespace meshplan
