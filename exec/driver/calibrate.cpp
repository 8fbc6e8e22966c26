#include "exec/driver/calibrate.hpp"

#include "base/messages/calibration.hpp"
#include "base/messages/run.hpp"
#include "base/text.hpp"
#include "exec/driver/probe_series.hpp"
#include "exec/driver/supervise.hpp"
#include "planner/calibration/measurement_reader.hpp"

namespace meshplan {
namespace {

// A collective needs at least two.
constexpr Count kUsualProcesses = 2;

// A rank may go this long without progress.
constexpr Seconds kProbeTimeout = 2 * kMinute;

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

// Times kernels and collectives through the worker. Each timing is of one rank while all the others do the
// same, and only rank 0 gets any.
void add_probes(const Node& node, const ProbeOptions& options, const std::optional<Launch>& launch,
                const ProbeProgress& on_progress, Measurements& measurements) {
  const Count ranks = launch ? launch->ranks : node.gpus;
  const ProbePlan plan = plan_probes(node, ranks / node.gpus);
  const ProbeRequest request{.series = plan.series,
                             .device = node.gpu.is_cpu ? DeviceKind::cpu : DeviceKind::cuda,
                             .transport = node.gpu.is_cpu ? Transport::gloo : Transport::nccl,
                             .ranks = ranks,
                             .ranks_per_node = node.gpus,
                             .budget = options.budget,
                             .timeout = kProbeTimeout};
  const char* source = "this machine";
  Versions versions;
  const auto on_event = [&](const Event& event) {
    if (event.kind != Event::Kind::probed) return;
    measurements.timings.push_back({source, event.probe.timing});
    versions = event.probe.versions;
    if (on_progress) on_progress(event.probe.done, plan.titles.at(event.message));
  };
  if (const std::optional<Message> failure =
          supervise(request, local_ranks(node, launch), on_event, options.stop))
    throw Error(msg::probe_failed(*failure));
  measurements.sources.emplace_back(source);
  for (const auto& [name, version] :
       {std::pair{"torch ", versions.torch}, {"CUDA ", versions.cuda}, {"NCCL ", versions.nccl}}) {
    if (!version.empty()) measurements.versions.push_back(name + version);
  }
}

}  // namespace

std::optional<Calibration> run_calibration(const CalibrationRequest& request, const Catalogue& catalogue,
                                           const ProbeProgress& on_progress) {
  std::optional<Node> base;
  if (request.node && fold(request.node->text) != kLocalNode) base = catalogue.node(*request.node);
  MeasurementReader reader(catalogue, request.node);
  reader.measurements() = request.traced;
  for (const std::string& file : request.files) reader.add_file(file);
  if (request.run) reader.add_run(*request.run);
  Measurements measurements = reader.measurements();
  const auto report = [&](Count done, Count total) {
    if (on_progress) on_progress(real(done) / real(total), msg::calibration_fitting);
  };
  const Progress progress{report, request.probes.stop};
  if (!request.measures_here) {
    if (!base && request.node) base = catalogue.local(request.probes.ranks);
    return calibrate(base ? *base : node_of(measurements, catalogue), measurements, request.faults, progress);
  }
  const std::optional<Launch> launch = find_launch();
  const Gpu here = local_node(catalogue, 1, {request.probes.device, true}).gpu;
  if (base && request.node && base->gpu.name != here.name)
    request.node->refuse(msg::probe_other_gpu(base->gpu.title, here.title), msg::probe_leave_node_out);
  if (launch) check_launch(*launch, request.probes.ranks);
  const Node probed = node_to_probe(catalogue, request.probes, launch);
  add_probes(probed, request.probes, launch, on_progress, measurements);
  if (launch && launch->rank != 0) return std::nullopt;
  return calibrate(base && !here.is_cpu ? *base : probed, measurements, request.faults, progress);
}

}  // namespace meshplan
