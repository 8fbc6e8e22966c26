#pragma once

#include "hwprofiles/catalogue.hpp"

namespace meshplan {

struct Rental {
  Cluster cluster;
  bool spot = false;
};

// The forms that leave a choice: `any`; a list, or names between commas; a list or a range of sizes.
bool is_any(const Value& value);
bool is_several(const Value& value);
bool is_range(const Value& nodes);

// Turns `8xH100`, given as the gpu, the gpus or the node, into keys of their own. Beside a size it counts the
// GPUs of a node, and alone all of them.
void spell_out_gpus(Value& job);

// Reads the `cluster` section of a job. Refuses one that asks for a search, which read_market takes.
Rental read_cluster(const Fields& job, const Catalogue& catalogue);

}  // namespace meshplan
