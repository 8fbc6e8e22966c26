// The one table of a job's keys. The reader, the resolved job, the JSON Schema, the command line's flags and
// completion, and the app's form all follow it. A plain key is a member of the job and a row in job_keys.cpp.
#pragma once

#include "planner/job/key_row.hpp"

namespace meshplan {

// The keys are read, and the resolved job is written, in this order.
const std::vector<JobKey>& job_keys();

// It is null for an unknown key, and for a section that has no logic of its own.
const JobKey* find_job_key(std::string_view path);

// The names directly under a dotted path. The empty path is the top of the job.
std::vector<std::string_view> keys_under(const std::string& section);

// They come in the order of --help, in which flags are also applied.
std::vector<const JobKey*> keys_with_flags();

// An export hands a key to a script as MESHPLAN_ and its name without the section.
std::string variable_of(const JobKey& key);

}  // namespace meshplan
