// The `model` of a job.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

// Where a job gives no length, that of an ordinary fine-tune is assumed.
inline constexpr Count kUsualSeqLen = 2048;

// A job that already has its model keeps it.
void read_model_key(const Fields& fields, Job& job);

JobEdits write_model(const Job& job);

// As read_image_size takes it.
std::string image_size_text(ImageSize image);

}  // namespace meshplan
