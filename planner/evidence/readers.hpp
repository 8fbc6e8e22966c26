// One reader for each kind of evidence. Each returns false where the file is not of its kind.
#pragma once

#include "planner/evidence/byte_source.hpp"
#include "planner/evidence/evidence.hpp"

namespace meshplan {

bool read_log(ByteSource& source, JobEvidence& evidence);
bool read_trace(ByteSource& source, JobEvidence& evidence);
bool read_snapshot(ByteSource& source, JobEvidence& evidence);

}  // namespace meshplan
