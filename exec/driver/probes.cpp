#include "exec/driver/probes.hpp"

#include <fmt/core.h>

#include "exec/driver/probe_series.hpp"
#include "exec/driver/supervise.hpp"

namespace meshplan {
namespace {

// The fewest that have anything to say to each other.
constexpr Count kUsualProcesses = 2;

void check_launch(const Launch& launch, std::optional<Count> ranks) {
  if (ranks && ranks != launch.ranks) {
    throw InputError({"--gpus"},
                     {"", std::to_string(*ranks),
                      fmt::format("is not the {} ranks that {} started", launch.ranks, launch.launcher),
                      "Make them agree, or leave it out."});
  }
  // Otherwise a group that is taken to lie inside a node would cross the network.
  if (launch.ranks % launch.ranks_per_node != 0 || launch.local_rank != launch.rank % launch.ranks_per_node) {
    throw InputError({"the environment"},
                     {"", "", launch.launcher + " spread the ranks unevenly over the nodes, or out of order",
                      "Give every node the same number of consecutive ranks."});
  }
}

Node node_of(const Catalogue& catalogue, const ProbeOptions& options, const std::optional<Launch>& launch) {
  // A launcher has placed the ranks itself, and may show each only its own GPU.
  if (launch) return local_node(catalogue, launch->ranks_per_node, {options.device, true});
  Node node = local_node(catalogue, options.ranks, {options.device});
  return node.gpu.is_cpu && !options.ranks ? local_node(catalogue, kUsualProcesses, {DeviceKind::cpu}) : node;
}

}  // namespace

ProbeResults run_probes(const Catalogue& catalogue, const ProbeOptions& options,
                        const std::optional<Launch>& launch, const ProbeProgress& on_progress) {
  if (launch) check_launch(*launch, options.ranks);
  ProbeResults results{.node = node_of(catalogue, options, launch), .reports = !launch || launch->rank == 0};
  const Node& node = results.node;
  results.ranks = launch ? launch->ranks : node.gpus;
  results.nodes = results.ranks / node.gpus;
  const ProbeRequest order{.series = probe_series(node, results.nodes),
                           .device = node.gpu.is_cpu ? DeviceKind::cpu : DeviceKind::cuda,
                           .transport = node.gpu.is_cpu ? Transport::gloo : Transport::nccl,
                           .ranks = results.ranks,
                           .ranks_per_node = node.gpus,
                           .budget = options.budget,
                           .timeout = options.timeout};
  results.failure = supervise(
      order, local_places(node, launch),
      [&](const Event& event) {
        if (event.kind != Event::Kind::probed) return;
        const ProbeSample& sample = event.probe;
        results.timings.push_back(sample.timing);
        results.versions = sample.versions;
        if (on_progress) on_progress(sample.done, event.message);
      },
      options.stop);
  return results;
}

}  // namespace meshplan
