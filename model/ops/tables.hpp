// Where sharded embedding tables go.
#pragma once

#include "model/arch/layers.hpp"

namespace meshplan {

// The rank of each table under table-wise sharding: the largest first, each to the rank that holds least.
std::vector<Count> place_tables(const Tables& tables, Count ranks);

}  // namespace meshplan
