#include "sim/engine/block_costs.hpp"

#include <algorithm>

#include "sim/cost/kernels.hpp"

namespace meshplan {
namespace {

void add_segments(PassCost& pass, const StreamOps& steps, TimePart part, const Scenario& scenario,
                  const Interconnect& interconnect) {
  const Stack& stack = scenario.workload.stack;
  const Node& node = scenario.cluster->node;
  const double pace = pace_of(scenario.workload.recipe, *scenario.cluster);
  const auto run = [&](const auto& kernel, Segment& segment) {
    segment.device += pace * kernel_time(kernel, node.gpu);
    segment.host += real(kernel.launches) * node.host_slowdown * stack.launch;
  };
  pass.segments.reserve(pass.segments.size() + 1 + 2 * std::ranges::count_if(steps, [](const StreamOp& step) {
                                                     return std::holds_alternative<CommOp>(step);
                                                   }));
  Segment open{.part = part};
  const auto close = [&](Segment::Then then) {
    open.then = then;
    pass.compute += open.device;
    pass.host += open.host;
    pass.segments.push_back(open);
    open = {.part = part};
  };
  for (const StreamOp& step : steps) {
    std::visit(Overloaded{[&](const CommOp& exchange) {
                            open.host += real(exchange.repeats) * comm_launch(scenario);
                            open.axis = exchange.axis;
                            open.exchange = interconnect.cost(exchange);
                            pass.busy += open.exchange.busy;
                            close(Segment::Then::start);
                          },
                          [&](const Join&) {
                            const bool is_at_once = open.device == Seconds() && open.host == Seconds() &&
                                                    !pass.segments.empty() &&
                                                    pass.segments.back().then == Segment::Then::start;
                            if (!is_at_once) return close(Segment::Then::join);
                            pass.segments.back().then = Segment::Then::exchange;
                          },
                          [&](const HostSync&) { close(Segment::Then::synchronise); },
                          [&](const Pointwise& kernels) {
                            run(Pointwise{kernels.traffic / stack.pointwise_efficiency, kernels.launches},
                                open);
                          },
                          [&](const auto& kernel) { run(kernel, open); }},
               step);
  }
  if (open.device > Seconds()) close(Segment::Then::nothing);
}

// `ran` sees the device after each segment's kernels.
template <class Observer>
void play(Device& device, const PassCost& pass, Observer ran) {
  Device::Ticket started = 0;
  for (const Segment& segment : pass.segments) {
    device.run(segment.device, segment.host, segment.part);
    ran(segment);
    switch (segment.then) {
      case Segment::Then::exchange: device.exchange(segment.exchange, segment.axis); break;
      case Segment::Then::start: started = device.start(segment.exchange, segment.axis); break;
      case Segment::Then::join: device.wait(started); break;
      case Segment::Then::synchronise: device.set_host_lead({}); break;
      case Segment::Then::nothing: break;
    }
  }
}

void find_course(PassCost& pass) {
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

Seconds launch_time(const StreamOps& steps, const Scenario& scenario) {
  Seconds time;
  for (const StreamOp& step : steps) {
    std::visit(
        [&](const auto& each) {
          if constexpr (requires { each.launches; })
            time +=
                real(each.launches) * scenario.cluster->node.host_slowdown * scenario.workload.stack.launch;
          if constexpr (requires { each.repeats; }) time += real(each.repeats) * comm_launch(scenario);
        },
        step);
  }
  return time;
}

ModelCosts price(const Scenario& scenario, const ModelWork& work, const Interconnect& interconnect) {
  ModelCosts costs(work.size());
  for (std::size_t kind = 0; kind < work.size(); ++kind) {
    BlockCost& cost = costs[kind];
    add_segments(cost[Pass::forward], work[kind].forward, TimePart::forward, scenario, interconnect);
    add_segments(cost[Pass::backward], work[kind].recompute, TimePart::recompute, scenario, interconnect);
    add_segments(cost[Pass::backward], work[kind].backward, TimePart::backward, scenario, interconnect);
    for (PassCost& pass : cost.values) find_course(pass);
  }
  return costs;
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
