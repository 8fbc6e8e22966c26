// A model, recipe, layout and cluster, with nothing left open.
#pragma once

#include <memory>
#include <optional>

#include "base/error.hpp"
#include "hwprofiles/hardware.hpp"
#include "model/training/workload.hpp"

namespace meshplan {

struct Scenario {
  Workload workload;
  std::shared_ptr<const Cluster> cluster;
};

// Why it cannot run: the workload's own rules, and what the GPU lacks.
std::optional<Problem> check(const Scenario& scenario);

}  // namespace meshplan
