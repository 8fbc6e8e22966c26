#include "exec/driver/probes.hpp"

#include "base/messages/run.hpp"
#include "exec/driver/probe_series.hpp"
#include "exec/driver/supervise.hpp"

namespace meshplan {
namespace {

// A collective needs at least two.
constexpr Count kUsualProcesses = 2;

void check_launch(const Launch& launch, std::optional<Count> ranks) {
  if (ranks && ranks != launch.ranks) {
    throw InputError({"--gpus"}, {"", *ranks, msg::ranks_differ_from_flag(launch.ranks, launch.launcher),
                                  msg::ranks_leave_flag_out});
  }
  // Otherwise a group that is taken to lie inside a node would cross the network.
  if (launch.ranks % launch.ranks_per_node != 0 || launch.local_rank != launch.rank % launch.ranks_per_node)
    throw InputError({"the environment"},
                     {.reason = msg::ranks_uneven(launch.launcher), .hint = msg::ranks_spread_evenly});
}

Node node_to_probe(const Catalogue& catalogue, const ProbeOptions& options,
                   const std::optional<Launch>& launch) {
  // A launcher has placed the ranks itself, and may show each only its own GPU.
  if (launch) return local_node(catalogue, launch->ranks_per_node, {options.device, true});
  Node node = local_node(catalogue, options.ranks, {options.device});
  return node.gpu.is_cpu && !options.ranks ? local_node(catalogue, kUsualProcesses, {DeviceKind::cpu}) : node;
}

}  // namespace

ProbeResults run_probes(const Catalogue& catalogue, const ProbeOptions& options,
                        const std::optional<Launch>& launch, const ProbeProgress& on_progress) {
  if (launch) check_launch(*launch, options.ranks);
  ProbeResults results{.node = node_to_probe(catalogue, options, launch),
                       .reports = !launch || launch->rank == 0};
  const Node& node = results.node;
  const Count ranks = launch ? launch->ranks : node.gpus;
  const ProbePlan plan = plan_probes(node, ranks / node.gpus);
  const ProbeRequest request{.series = plan.series,
                             .device = node.gpu.is_cpu ? DeviceKind::cpu : DeviceKind::cuda,
                             .transport = node.gpu.is_cpu ? Transport::gloo : Transport::nccl,
                             .ranks = ranks,
                             .ranks_per_node = node.gpus,
                             .budget = options.budget,
                             .timeout = options.timeout};
  results.failure = supervise(
      request, local_ranks(node, launch),
      [&](const Event& event) {
        if (event.kind != Event::Kind::probed) return;
        const ProbeSample& sample = event.probe;
        results.timings.push_back(sample.timing);
        results.versions = sample.versions;
        if (on_progress) on_progress(sample.done, plan.titles.at(event.message));
      },
      options.stop);
  return results;
}

}  // namespace meshplan
