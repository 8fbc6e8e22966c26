// The keys under `training` that have logic of their own. Each reader gets that section.
#pragma once

#include "planner/job/job.hpp"

namespace meshplan {

// Sets the defaults that follow the model, the cluster or the layout.
void read_recipe_defaults(const Fields& fields, Job& job);

void read_framework_key(const Fields& fields, Job& job);
JobEdits write_framework(const Job& job);

// Reads `image_size`, and holds the keys before it against what the model takes as a sample.
void read_images(const Fields& fields, Job& job);
JobEdits write_image_size(const Job& job);

// It takes samples, or tokens.
void read_global_batch(const Fields& fields, Job& job);
JobEdits write_global_batch(const Job& job);

// This one is under `layout`.
void read_stage_layers(const Fields& fields, Job& job);
JobEdits write_stage_layers(const Job& job);

// These see to `tokens`, `samples`, `epochs` and `steps`.
void read_length(const Fields& fields, Job& job);
JobEdits write_length(const Job& job);

}  // namespace meshplan
