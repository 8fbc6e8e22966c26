// The configs of DeepSpeed, accelerate and FSDP, which many trainers share.
#pragma once

#include "planner/import/draft.hpp"

namespace meshplan::configs {

// Reads a whole config of DeepSpeed or of accelerate. Returns false if it is neither.
bool read_sharding_config(const Value& config, Draft& draft);

// Follows a key that names or holds DeepSpeed's config.
void read_deepspeed_key(Source& source, Names names);

// Trainer's and Axolotl's `fsdp` and `fsdp_config`.
void read_fsdp_options(Source& source, Count usual_version);

// The arguments of `accelerate launch`, over the config that they name. Returns whether there were any.
bool read_accelerate_arguments(Source& source);

}  // namespace meshplan::configs
