#include "exec/driver/calibrate.hpp"

#include "base/messages/run.hpp"
#include "base/text.hpp"
#include "planner/calibration/measurement_reader.hpp"

namespace meshplan {
namespace {

void add_probes(const ProbeResults& results, Measurements& measurements) {
  const char* source = "this machine";
  for (const Timing& timing : results.timings) measurements.timings.push_back({source, timing});
  measurements.sources.emplace_back(source);
  const Versions& versions = results.versions;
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
  for (const std::string& file : request.files) reader.add_file(file);
  if (request.run) reader.add_run(*request.run);
  Measurements measurements = reader.measurements();
  if (!request.measures_here) {
    if (!base && request.node) base = catalogue.local(request.probes.ranks);
    return calibrate(base ? *base : node_of(measurements, catalogue), measurements);
  }
  const std::optional<Launch> launch = find_launch();
  const Gpu here = local_node(catalogue, 1, {request.probes.device, true}).gpu;
  if (base && request.node && base->gpu.name != here.name)
    request.node->refuse(msg::probe_other_gpu(base->gpu.title, here.title), msg::probe_leave_node_out);
  const ProbeResults results = run_probes(catalogue, request.probes, launch, on_progress);
  if (results.failure) throw Error(msg::probe_failed(*results.failure));
  if (!results.reports) return std::nullopt;
  add_probes(results, measurements);
  return calibrate(base && !here.is_cpu ? *base : results.node, measurements);
}

}  // namespace meshplan
