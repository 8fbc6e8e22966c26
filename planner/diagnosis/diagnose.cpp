#include "planner/diagnosis/diagnose.hpp"

#include <algorithm>
#include <cmath>

#include "base/messages/common.hpp"
#include "base/messages/explain.hpp"
#include "base/messages/import.hpp"
#include "base/text.hpp"
#include "planner/diagnosis/fixes.hpp"
#include "planner/import/config_files.hpp"
#include "planner/import/import.hpp"
#include "planner/job/job_file.hpp"
#include "sim/cost/probes.hpp"

namespace meshplan {
namespace {

// A config is no larger than this.
constexpr Bytes kLargestConfig = 4 * kMiB;

[[noreturn]] void refuse_unknown(const std::string& path) {
  throw InputError({path == "-" ? "standard input" : path},
                   {.reason = msg::evidence_unknown, .hint = msg::evidence_known});
}

bool is_job_file(const std::string& path) {
  std::error_code other;
  if (std::filesystem::is_directory(path, other)) return false;
  if (Bytes(static_cast<double>(std::filesystem::file_size(path, other))) > kLargestConfig)
    refuse_unknown(path);
  constexpr auto kSections =
      names("format", "version", "model", "training", "stack", "cluster", "layout", "goal", "run");
  const Value document = with_plain_keys(configs::read_config_file(path));
  return document.is_map() && document.find("model") != nullptr &&
         std::ranges::all_of(document.items,
                             [&](const Value& item) { return std::ranges::count(kSections, item.key) > 0; });
}

// `import` passes over a file that it does not know, if it knows another.
void require_config(const std::string& path, const Catalogue& catalogue) {
  try {
    static_cast<void>(import_configs({path}, {}, catalogue));
  } catch (const InputError& error) {
    if (error.problem() != nullptr && error.problem()->reason.is(msg::unknown_config)) refuse_unknown(path);
  }
}

std::optional<Gpu> gpu_of(const JobEvidence& evidence, const Catalogue& catalogue) {
  for (const std::string& name : catalogue.gpu_names()) {
    Gpu gpu = catalogue.gpu(scalar(name, {}));
    if (std::ranges::find(gpu.device_names, fold(evidence.device), fold) != gpu.device_names.end())
      return gpu;
  }
  return std::nullopt;
}

bool has_key(const Value& document, std::string_view key) {
  return document.nearest(key).key == key.substr(key.rfind('.') + 1);
}

// A forecast from defaults in place of these would mislead.
std::vector<std::string> lacking_keys(const Value& document) {
  std::vector<std::string> lacking;
  for (const char* key : {"model", "training.global_batch"}) {
    if (!has_key(document, key)) lacking.emplace_back(key);
  }
  if (!has_key(document, "cluster.node") && !has_key(document, "cluster.gpu"))
    lacking.emplace_back("cluster.node");
  return lacking;
}

void add_forecast(Diagnosis& diagnosis, Value document, const Catalogue& catalogue, const std::string& tool) {
  Messages& notes = diagnosis.evidence.notes;
  const std::optional<Gpu> gpu = gpu_of(diagnosis.evidence, catalogue);
  if (gpu && !has_key(document, "cluster.node") && !has_key(document, "cluster.gpu"))
    document.set("cluster.gpu", scalar(gpu->name, {}));
  if (const std::vector<std::string> lacking = lacking_keys(document); !lacking.empty())
    return notes.push_back(msg::explain_no_forecast(joined(lacking, msg::list_and)));
  if (!has_key(document, "layout.micro_batch")) notes.push_back(msg::explain_open_layout);
  Job job = read_job(std::move(document), catalogue);
  Estimate result = estimate(job);
  diagnosis.expected = {std::move(job), std::move(result), tool};
}

void add_job(Diagnosis& diagnosis, const std::vector<std::string>& files, const Catalogue& catalogue,
             const std::function<Value(Value)>& adjust) {
  Messages& notes = diagnosis.evidence.notes;
  if (files.size() == 1 && is_job_file(files.front()))
    return add_forecast(diagnosis, adjust(read_document(files.front())), catalogue, "");
  if (!files.empty()) {
    for (const std::string& file : files) {
      if (is_job_file(file))
        throw InputError({file}, {.reason = msg::explain_job_and_configs, .hint = msg::remove_it});
      require_config(file, catalogue);
    }
    Imported imported = import_configs(files, adjust({}), catalogue);
    for (const Message& each : imported.not_understood) notes.push_back(msg::explain_not_understood(each));
    return add_forecast(diagnosis, std::move(imported.job), catalogue, imported.tool);
  }
  const Value printed = diagnosis.evidence.printed_job;
  Value document = adjust(printed);
  if (document.items.empty()) return;
  try {
    add_forecast(diagnosis, std::move(document), catalogue, "");
    if (diagnosis.expected && !printed.items.empty()) notes.push_back(msg::explain_job_from_log);
  } catch (const InputError& error) {
    if (!adjust({}).items.empty()) throw;
    notes.push_back(msg::explain_log_job_refused(error.message()));
  }
}

void check_kernel_costs(JobEvidence& evidence, const Value& known, const Catalogue& catalogue) {
  const std::optional<Gpu> gpu = has_key(known, "cluster.gpu") ? catalogue.gpu(known.nearest("cluster.gpu"))
                                                               : gpu_of(evidence, catalogue);
  if (!gpu) return;
  const Node node = node_around(*gpu, 1);
  std::vector<double> errors;
  for (const Timing& timing : evidence.timings) {
    const auto* gemm = std::get_if<Gemm>(&timing.probe);
    if (gemm != nullptr && gpu->peak[gemm->dtype])
      errors.push_back(std::abs(probe_time(timing.probe, node) / timing.time - 1));
  }
  std::ranges::sort(errors);
  if (!errors.empty())
    evidence.notes.push_back(
        msg::explain_kernel_error(errors.size(), gpu->title, Percent{errors[errors.size() / 2]}));
}

}  // namespace

Diagnosis diagnose(const std::vector<std::string>& paths, const Catalogue& catalogue,
                   const std::function<Value(Value)>& adjust) {
  Diagnosis diagnosis;
  std::vector<std::string> others;
  for (const std::string& path : paths) {
    if (read_evidence(path, diagnosis.evidence)) continue;
    if (path == "-") refuse_unknown(path);
    others.push_back(path);
  }
  if (diagnosis.evidence.files.empty()) refuse_unknown(paths.back());
  add_job(diagnosis, others, catalogue, adjust);
  check_kernel_costs(diagnosis.evidence, adjust({}), catalogue);
  add_memory_causes(diagnosis);
  add_time_causes(diagnosis);
  for (Cause& cause : diagnosis.causes) {
    if (cause.remedy && diagnosis.expected) cause.fix = describe_fix(*diagnosis.expected, *cause.remedy);
  }
  return diagnosis;
}

}  // namespace meshplan
