// What NVIDIA's nccl-tests print, from the layout of 2019 to that of 2.17.
#pragma once

#include "planner/calibration/measurements.hpp"

namespace meshplan {

bool is_nccl_tests(std::string_view text);

// Adds the out-of-place times, and names each row that it leaves out.
void read_nccl_tests(std::string_view text, const std::string& file, Measurements& measurements);

}  // namespace meshplan
