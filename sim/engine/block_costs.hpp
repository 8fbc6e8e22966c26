// A block's passes, priced on a cluster. The bound and the engine both start from these.
#pragma once

#include "model/ops/block_work.hpp"
#include "sim/cost/scenario.hpp"
#include "sim/engine/device.hpp"

namespace meshplan {

// Kernels in a row, and then what interrupts them.
struct Segment {
  enum class Then : std::uint8_t { nothing, blocking_comm, start, join, synchronise };

  Seconds device;
  Seconds host;
  Seconds weights_device;  // The weights' gradients take these parts of the two.
  Seconds weights_host;
  TimePart part = TimePart::forward;
  Then then = Then::nothing;
  Axis axis = Axis::tensor;
  CommCost comm;
};

struct PassCost {
  std::vector<Segment> segments;
  Seconds compute;  // Its kernels alone take this.
  Seconds host;
  Seconds weights_device;  // The weights' gradients take these parts of the two.
  Seconds weights_host;
  EnumMap<Link, Seconds> busy;

  // The rest hold with no other transfer in flight, and the host at least `lead_needed` ahead.
  TimeParts parts;
  Seconds duration;
  Seconds lead_needed;
  std::optional<Seconds> lead_after;  // It is known only if the pass synchronises the host.
};

using BlockCost = EnumMap<Pass, PassCost>;

// There is one for each kind of block.
using ModelCosts = std::vector<BlockCost>;

ModelCosts price(const Scenario& scenario, const ModelWork& work, const Interconnect& interconnect);

// What is left of a backward pass without the weights' gradients. Collectives that ran under those now wait.
PassCost input_half(PassCost backward);

// How much longer kernels take, for waiting on the slowest GPU.
double pace_of(const Recipe& recipe, const Cluster& cluster);

// The host's time to issue the operations.
Seconds launch_time(const StreamOps& ops, const Scenario& scenario);

// The host's time to start one collective.
Seconds comm_launch(const Scenario& scenario);

void run_segments(Device& device, const PassCost& pass);

// It gives the same result as run_segments(), in one jump where nothing disturbs the pass.
void run_pass(Device& device, const PassCost& pass);

}  // namespace meshplan
