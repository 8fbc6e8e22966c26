// The lines of a log that take more than one pattern to read.
#pragma once

#include "planner/evidence/evidence.hpp"

namespace meshplan {

// It takes every wording of PyTorch's since 1.0, for CUDA and HIP.
FailedAllocation failed_allocation(const std::string& line);

// It is none for a line that is no part of a traceback, or tells nothing.
std::optional<FailingCode> failing_code(const std::string& line);

// The output of `nvidia-smi --query-gpu=... --format=csv`.
class GpuTable {
 public:
  explicit GpuTable(const std::string& header);
  void add_row(const std::string& line, JobEvidence& evidence) const;

 private:
  std::vector<std::string> columns_;
};

}  // namespace meshplan
