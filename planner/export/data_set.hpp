// The user's data, as a target's templates need to know it.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

struct TemplateContext;

// `name` is a file, from the working folder, or else a data set of the hub. Where it is empty, it is the file
// that the job took its lengths from. Throws InputError for a file that the task cannot train on.
void add_data_set(TemplateContext& context, const Job& job, std::string name,
                  const std::filesystem::path& working_folder);

// JSON lines for the job's task, in which every sample reaches the cut-off. There are enough for `steps`.
std::string made_up_rows(const Recipe& recipe, Count steps);

}  // namespace meshplan
