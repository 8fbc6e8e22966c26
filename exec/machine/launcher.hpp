// Across nodes, torchrun, Slurm or mpirun starts one `meshplan run` for each rank, and says which in the
// environment.
#pragma once

#include <optional>

#include "model/protocol/request.hpp"

namespace meshplan {

struct Launch {
  std::string launcher;
  Count rank = 0;
  Count local_rank = 0;
  Count ranks = 1;
  Count ranks_per_node = 1;
  Rendezvous rendezvous;
};

// Returns nothing if this process is on its own, or is the only rank.
std::optional<Launch> find_launch();

}  // namespace meshplan
