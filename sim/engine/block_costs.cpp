#include "sim/engine/block_costs.hpp"

#include <algorithm>

#include "model/training/micro_batches.hpp"
#include "sim/cost/kernels.hpp"

namespace meshplan {
namespace {

Seconds kernel_launch(const Scenario& scenario) {
  return scenario.cluster->node.host_slowdown * scenario.workload.stack.launch;
}

void add_segments(PassCost& pass, const StreamOps& ops, TimePart part, const Scenario& scenario,
                  const Interconnect& interconnect, double pace) {
  const Node& node = scenario.cluster->node;
  const auto run = [&](const auto& kernel, Segment& segment) {
    const Seconds launching = real(kernel.launches) * kernel_launch(scenario);
    const Seconds device = pace * kernel_time(kernel, node.gpu);
    const Seconds blocked = scenario.workload.stack.launch_blocking ? launching : Seconds();
    segment.device = segment.device + device + blocked;
    segment.host += launching;
    if constexpr (requires { kernel.of_weights; }) {
      if (!kernel.of_weights) return;
      segment.weights_device += device + blocked;
      segment.weights_host += launching;
    }
  };
  pass.segments.reserve(pass.segments.size() + 1 + 2 * std::ranges::count_if(ops, [](const StreamOp& op) {
                                                     return std::holds_alternative<CommOp>(op);
                                                   }));
  Segment open{.part = part};
  const auto close = [&](Segment::Then then) {
    open.then = then;
    pass.compute += open.device;
    pass.host += open.host;
    pass.weights_device += open.weights_device;
    pass.weights_host += open.weights_host;
    pass.segments.push_back(open);
    open = {.part = part};
  };
  for (const StreamOp& op : ops) {
    std::visit(Overloaded{[&](const CommOp& comm) {
                            open.host += real(comm.repeats) * comm_launch(scenario);
                            open.axis = comm.axis;
                            open.comm = interconnect.cost(comm);
                            pass.busy += open.comm.busy;
                            close(Segment::Then::start);
                          },
                          [&](const Join&) {
                            const bool is_at_once = open.device == Seconds() && open.host == Seconds() &&
                                                    !pass.segments.empty() &&
                                                    pass.segments.back().then == Segment::Then::start;
                            if (!is_at_once) return close(Segment::Then::join);
                            pass.segments.back().then = Segment::Then::blocking_comm;
                          },
                          [&](const HostSync&) { close(Segment::Then::synchronise); },
                          [&](const HostWork& work) { open.host += node.host_slowdown * work.time; },
                          [&](const Pointwise& kernels) {
                            run(Pointwise{kernels.traffic / scenario.workload.stack.pointwise_efficiency,
                                          kernels.launches},
                                open);
                          },
                          [&](const auto& kernel) { run(kernel, open); }},
               op);
  }
  if (open.device > Seconds() || open.host > Seconds()) close(Segment::Then::nothing);
}

// `ran` sees the device after each segment's kernels.
template <class Observer>
void play(Device& device, const PassCost& pass, Observer ran) {
  Device::Ticket started = 0;
  for (const Segment& segment : pass.segments) {
    device.run(segment.device, segment.host, segment.part);
    ran(segment);
    switch (segment.then) {
      case Segment::Then::blocking_comm: device.communicate(segment.comm, segment.axis); break;
      case Segment::Then::start: started = device.start(segment.comm, segment.axis); break;
      case Segment::Then::join: device.wait(started); break;
      case Segment::Then::synchronise: device.set_host_lead({}); break;
      case Segment::Then::nothing: break;
    }
  }
}

void time_undisturbed(PassCost& pass) {
  // With all of its own launches in hand, the host cannot fall behind.
  Device device;
  device.reserve(pass.segments.size() / 2);
  device.set_host_lead(pass.host);
  Seconds least_lead = pass.host;
  bool synchronised = false;
  play(device, pass, [&](const Segment& segment) {
    if (!synchronised) least_lead = std::min(least_lead, device.host_lead());
    synchronised = synchronised || segment.then == Segment::Then::synchronise;
  });
  pass.parts = device.timeline().parts;
  pass.duration = device.now();
  pass.lead_needed = pass.host - least_lead;
  if (synchronised) pass.lead_after = device.host_lead();
}

}  // namespace

Seconds comm_launch(const Scenario& scenario) {
  return scenario.cluster->node.host_slowdown * scenario.workload.stack.collective_launch;
}

// Workers of a parameter server wait for nobody.
double pace_of(const Recipe& recipe, const Cluster& cluster) {
  return recipe.relaxed.parameter_servers > 0 ? 1 : straggling(cluster.node.gpu, cluster.gpus);
}

Seconds launch_time(const StreamOps& ops, const Scenario& scenario) {
  Seconds time;
  for (const StreamOp& op : ops) {
    std::visit(
        [&](const auto& each) {
          if constexpr (requires { each.launches; }) time += real(each.launches) * kernel_launch(scenario);
          if constexpr (requires { each.repeats; }) time += real(each.repeats) * comm_launch(scenario);
        },
        op);
  }
  return time;
}

ModelCosts price(const Scenario& scenario, const ModelWork& work, const Interconnect& interconnect) {
  const double pace = pace_of(scenario.workload.recipe, *scenario.cluster) * batch_wait(scenario.workload);
  ModelCosts costs;
  costs.reserve(work.kinds.size());
  for (const BlockWork& block : work.kinds) {
    const bool trains = std::ssize(costs) >= work.blocks[work.trained().first];
    BlockCost& cost = costs.emplace_back();
    add_segments(cost[Pass::forward], block.forward, trains ? TimePart::forward : TimePart::inference,
                 scenario, interconnect, pace);
    add_segments(cost[Pass::backward], block.recompute, TimePart::recompute, scenario, interconnect, pace);
    add_segments(cost[Pass::backward], block.backward, TimePart::backward, scenario, interconnect, pace);
    for (PassCost& pass : cost.values) time_undisturbed(pass);
  }
  return costs;
}

PassCost input_half(PassCost backward) {
  for (Segment& segment : backward.segments) {
    segment.device = std::max(Seconds(), segment.device - segment.weights_device);
    segment.host -= segment.weights_host;
  }
  backward.compute -= backward.weights_device;
  backward.host -= backward.weights_host;
  time_undisturbed(backward);
  return backward;
}

void run_segments(Device& device, const PassCost& pass) {
  play(device, pass, [](const Segment&) {});
}

void run_pass(Device& device, const PassCost& pass) {
  if (!device.is_quiet() || device.host_lead() < pass.lead_needed) {
    run_segments(device, pass);
    return;
  }
  device.skip(pass.parts, pass.duration, pass.host);
  if (pass.lead_after) device.set_host_lead(*pass.lead_after);
}

}  // namespace meshplan
