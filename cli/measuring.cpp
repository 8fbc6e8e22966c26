// The commands that hold forecasts against measurements.
#include "base/documents/fields.hpp"
#include "base/files.hpp"
#include "base/median.hpp"
#include "base/messages/cli.hpp"
#include "base/messages/common.hpp"
#include "base/wording.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "exec/driver/calibrate.hpp"
#include "exec/tracking/mlflow.hpp"
#include "model/arch/limits.hpp"
#include "planner/calibration/measurement_reader.hpp"
#include "planner/evidence/evidence.hpp"
#include "report/commands/calibration.hpp"

namespace meshplan::cli {
namespace {

constexpr const char* kCalibrateExamples = R"(Examples:
  meshplan calibrate -o here.yaml    # times this machine, in about two minutes
  meshplan calibrate all_reduce.log runs.csv report.json --node p5.48xlarge -o ours.yaml
  meshplan calibrate --job job.yaml --step-seconds 12.4 -o ours.yaml
  meshplan plan job.yaml --node ours.yaml)";

constexpr const char* kValidateExamples = R"(Examples:
  meshplan validate    # on the published runs that come with meshplan
  meshplan validate runs.csv --svg runs.svg
  meshplan validate report.json runs.jsonl --json)";

struct Arguments {
  std::vector<std::string> files;
  std::string output;
  std::optional<std::string> node;
  std::optional<std::string> job;
  std::optional<std::string> step;
  std::optional<std::string> time;
  std::optional<std::string> gpus;
  std::optional<std::string> device;
  bool here = false;
  bool fits_faults = false;
  bool json = false;

  [[nodiscard]] std::optional<Value> node_value() const {
    return node ? std::optional(scalar(*node, {"--node"})) : std::nullopt;
  }
};

// The files that are traces, or logs with a step time, leave the request's list. It returns their step.
std::optional<Seconds> take_evidence(CalibrationRequest& request) {
  std::vector<Seconds> steps;
  std::erase_if(request.files, [&](const std::string& file) {
    JobEvidence evidence;
    // A pipe can be read only once.
    if (std::filesystem::is_other(file) || !read_evidence(file, evidence)) return false;
    const std::optional<Seconds> step = evidence.step();
    if (!step && evidence.timings.empty()) return false;
    if (step) steps.push_back(*step);
    const std::string name = std::filesystem::path(file).filename().string();
    request.traced.sources.push_back(name);
    if (!evidence.device.empty()) request.traced.devices.push_back(evidence.device);
    for (const Timing& timing : evidence.timings) request.traced.timings.push_back({name, timing});
    return true;
  });
  return steps.empty() ? std::nullopt : std::optional(median(steps));
}

CalibrationRequest request_of(const Arguments& given) {
  CalibrationRequest request{.files = given.files,
                             .node = given.node_value(),
                             .measures_here = given.here || (given.files.empty() && !given.job),
                             .faults = given.fits_faults ? Faults::fit : Faults::leave_out};
  const std::optional<Seconds> logged = take_evidence(request);
  const std::optional<std::string> step =
      logged && !given.step ? std::to_string(*logged / kSecond) : given.step;
  const bool lacks_job = !given.job && (given.step || (logged && request.traced.timings.empty()));
  if (lacks_job || (given.job && !step))
    throw InputError({}, {.reason = msg::cli_job_and_step_together, .hint = msg::cli_give_both});
  if (given.job && step) {
    Value run{.origin = {"--step-seconds"}};
    run.set("job", read_document(*given.job));
    run.set("measured.step_seconds", scalar(*step, {"--step-seconds"}));
    request.run = std::move(run);
  }
  if (given.time) request.probes.budget = std::min(read_duration(scalar(*given.time, {"--time"})), kDay);
  if (given.gpus) request.probes.ranks = read_count(scalar(*given.gpus, {"--gpus"}), kGpuRange);
  if (given.device) request.probes.device = read_enum<DeviceKind>(scalar(*given.device, {"--device"}));
  return request;
}

int calibrate_command(const Arguments& given) {
  // A profile may be fitted again in place, since the old one is kept beside it.
  std::error_code absent;
  if (!std::filesystem::equivalent(given.output, given.node.value_or(""), absent))
    require_writable("--output", given.output);
  const Count start = milliseconds_now();
  ProgressLine line;
  const std::optional<Calibration> result =
      run_calibration(request_of(given), user_catalogue(),
                      [&](double done, const Message& what) { line.show(done, wording(what)); });
  line.clear();
  if (!result) return kAnswered;
  const SavedProfile saved{given.output, save_profile(*result, given.output)};
  print_result(given.json, *result, saved);
  if (mlflow_is_wanted()) warn(msg::verbatim(send_or_keep(tracked(*result, saved, start))));
  return kAnswered;
}

int validate_command(const Arguments& given) {
  require_writable("--svg", given.output);
  MeasurementReader reader(user_catalogue(), given.node_value(), true);
  for (const std::string& file : given.files) reader.add_file(file);
  if (given.files.empty()) reader.add_sample();
  const Measurements& measurements = reader.measurements();
  if (measurements.runs.empty()) {
    throw InputError(
        {}, {.reason = msg::cli_no_usable_run,
             .hint = measurements.left_out.empty() ? msg::cli_give_runs() : measurements.left_out.front()});
  }
  const Score score = validate(measurements.runs);
  if (!given.output.empty()) write_file(given.output, to_svg(score));
  print_result(given.json, score, measurements.left_out);
  return kAnswered;
}

}  // namespace

std::vector<Command> measuring_commands() {
  const auto given = std::make_shared<Arguments>();
  const Option json = json_option(given->json);
  return {{"calibrate",
           "Fit a node's profile to this machine, or to your measurements",
           kCalibrateExamples,
           {{"files", &given->files, "FILE",
             "nccl-tests output, reports of `run`, runs as JSON lines or CSV, profiler traces, or the log of "
             "--job"},
            {"-o,--output", &given->output, "PROFILE", "The profile to write", true},
            {"--node", &given->node, "NAME", "The profile to start from"},
            {"--job", &given->job, "FILE", "A job that you ran, with its layout"},
            {"--step-seconds", &given->step, "SECONDS", "What its step took"},
            {"--here", &given->here, "", "Time this machine as well as reading files"},
            {"--fit-faults", &given->fits_faults, "", "Also fit what is far too slow for a healthy machine"},
            {"--time", &given->time, "TIME", "How long to time this machine; 2m by default"},
            {"--gpus", &given->gpus, "N", "Ranks to time; by default every GPU, or two CPU processes"},
            {"--device", &given->device, "KIND", "cpu or cuda; by default the GPUs, if there are any"},
            json},
           [given] { return calibrate_command(*given); }},
          {"validate",
           "Score forecasts against measured runs",
           kValidateExamples,
           {{"runs", &given->files, "FILE",
             "Runs as JSON lines or CSV, or reports of `run`; by default a sample of published runs"},
            {"--node", &given->node, "NAME", "The node that they ran on, such as a calibrated profile"},
            {"-o,--svg", &given->output, "FILE", "Plot predicted against measured"},
            json},
           [given] { return validate_command(*given); }}};
}

}  // namespace meshplan::cli
