#include "base/files.hpp"
#include "base/inputs.hpp"
#include "base/messages/cli.hpp"
#include "base/messages/common.hpp"
#include "base/wording.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "exec/driver/run.hpp"
#include "exec/driver/script.hpp"
#include "exec/tracking/mlflow.hpp"
#include "report/charts/trace.hpp"
#include "report/commands/export.hpp"
#include "report/commands/run.hpp"

namespace meshplan::cli {
namespace {

constexpr const char* kRunExamples = R"(Examples:
  meshplan run examples/tiny.yaml --data README.md --steps 30
  meshplan run job.yaml -- train.py --lr 2e-5    # your own script, with the plan
  meshplan run job.yaml --rehearse    # one rank of a plan of any size
  torchrun --nnodes 2 --nproc-per-node 8 --rdzv-endpoint HOST:29500 --rdzv-backend c10d --no-python meshplan run job.yaml

A rank that dies, hangs, never joins or runs out of memory ends the run within --timeout and 10 seconds.)";

// These limits are far above any real run. A seed stays exact in a double.
constexpr Range kStepsRange{1, 1e9};
constexpr Range kSeedRange{0, 1e15};
constexpr Seconds kLongestTimeout = 30 * kDay;

// The values are as they were typed.
struct RunArguments {
  RunOptions options;  // Those that need no reading go straight in here.
  std::optional<std::string> steps;
  std::optional<std::string> seed;
  std::optional<std::string> learning_rate;
  std::optional<std::string> timeout;
  std::optional<std::string> device;
  std::optional<std::string> transport;
  std::optional<std::string> rank;
  std::optional<std::string> checkpoint_every;
  std::string output;
  std::string trace;
  std::vector<std::string> targets;
  std::vector<std::string> script;
};

std::vector<Option> run_options(RunArguments& run) {
  return {{"--steps", &run.steps, "N", "Optimizer steps; by default the job's `steps`, or 10"},
          {"--seed", &run.seed, "N", "Decides the initial weights and the batches; 0 by default"},
          {"--data", &run.options.data, "FILE", "Train on the bytes of a text file, not on random tokens"},
          {"--lr", &run.learning_rate, "RATE", "The learning rate; 3e-4 by default"},
          {"--checkpoint", &run.options.checkpoint, "DIR",
           "Save there at the end, and start from the newest one there"},
          {"--checkpoint-every", &run.checkpoint_every, "N", "Also save every N steps"},
          {"--rehearse", &run.options.rehearse, "",
           "Run one rank on one device, with stand-ins for the collectives"},
          {"--rank", &run.rank, "N", "The rank to rehearse; by default one of the fullest stage"},
          {"--force", &run.options.force, "", "Start even if it is predicted not to fit"},
          {"--timeout", &run.timeout, "TIME", "How long a run may make no progress; 2m by default"},
          {"--device", &run.device, "KIND", "cpu or cuda; by default the GPUs, if there are any"},
          {"--share-gpus", &run.options.machine.shares_gpus, "",
           "Allow more ranks than GPUs, to check correctness"},
          {"--transport", &run.transport, "KIND", "gloo or nccl; by default nccl where each rank has a GPU"},
          {"-o,--output", &run.output, "FILE", "Also write the report as JSON"},
          {"--trace", &run.trace, "FILE", "Write the last step's timeline as a Chrome trace"},
          {"--to", &run.targets, "TRAINER", "What a script after -- is written for, as `export` names it"},
          {"--dump", &run.options.dump, "FILE",
           "Write the first step's batch, weights and gradients as safetensors"}};
}

RunOptions options_of(const RunArguments& arguments) {
  RunOptions options = arguments.options;
  options.traces = !arguments.trace.empty() || mlflow_is_wanted();
  if (arguments.steps) options.steps = read_count(scalar(*arguments.steps, {"--steps"}), kStepsRange);
  if (arguments.checkpoint_every)
    options.checkpoint_every =
        read_count(scalar(*arguments.checkpoint_every, {"--checkpoint-every"}), kStepsRange);
  if (arguments.seed) options.seed = read_count(scalar(*arguments.seed, {"--seed"}), kSeedRange);
  if (arguments.rank) options.rank = read_count(scalar(*arguments.rank, {"--rank"}), kNotNegative);
  if (arguments.learning_rate)
    options.learning_rate = read_number(scalar(*arguments.learning_rate, {"--lr"}), kNotNegative);
  if (arguments.timeout)
    options.timeout = std::min(read_duration(scalar(*arguments.timeout, {"--timeout"})), kLongestTimeout);
  if (arguments.device)
    options.machine.device = read_enum<DeviceKind>(scalar(*arguments.device, {"--device"}));
  if (arguments.transport) {
    const std::span between_ranks = std::span(kEnumNames<Transport>).first(2);
    options.transport =
        static_cast<Transport>(read_choice(scalar(*arguments.transport, {"--transport"}), between_ranks));
  }
  return options;
}

int run_script(const JobArguments& job, const RunArguments& arguments) {
  const RunOptions options = options_of(arguments);
  if (options.rehearse || job.json || options.steps ||
      !(options.data + arguments.output + arguments.trace + options.dump + options.checkpoint).empty()) {
    throw InputError({}, {.reason = msg::cli_not_with_script, .hint = msg::cli_options_after_dashes});
  }
  const ScriptRun run(job_document(job), profile_folders(), options, arguments.targets, arguments.script);
  inform(msg::cli_starting_script(arguments.script.front(), describe_export(run.files())));
  for (const Message& note : run.files().notes) inform(msg::cli_note(note));
  const int status = run.start();
  if (status != 0) warn(msg::cli_launcher_failed(status));
  return status == 0 ? kAnswered : kFailed;
}

int run_command(const JobArguments& job, const RunArguments& arguments) {
  if (!arguments.script.empty()) return run_script(job, arguments);
  if (!arguments.targets.empty())
    throw InputError({"--to"}, {.reason = msg::cli_only_with_script, .hint = msg::cli_name_script});
  const Count start = milliseconds_now();
  const Run run = prepare_run(job_document(job), profile_folders(), options_of(arguments), find_launch());
  if (run.reports()) {
    note_input(arguments.options.data);
    require_writable("--output", arguments.output);
    require_writable("--trace", arguments.trace);
    require_writable("--dump", arguments.options.dump);
    inform(msg::cli_starting(describe_run(run.report)));
  }
  ProgressLine line;
  const RunReport report = execute(run, [&](const Measurement& so_far) {
    line.show(
        wording(describe_progress(run.report, so_far)),
        run.report.request.checkpoints.resumed_from + std::ssize(so_far.steps) == run.report.request.steps);
  });
  line.clear();
  if (report.failure) warn(msg::sentence(*report.failure));
  if (run.reports()) {
    if (!arguments.output.empty()) write_file(arguments.output, to_json(report));
    print_result(job.json, report);
    if (!arguments.trace.empty() && !report.failure && !report.measured.empty())
      write_file(arguments.trace, to_chrome_trace(recording_of(report)));
    if (mlflow_is_wanted()) warn(msg::verbatim(send_or_keep(tracked(report, start))));
  }
  return report.failure ? kFailed : kAnswered;
}

}  // namespace

std::vector<Command> running_commands() {
  const auto job = std::make_shared<JobArguments>();
  const auto run = std::make_shared<RunArguments>();
  return {{"run", "Train with the plan, and show predicted beside measured", kRunExamples,
           job_options(*job, run_options(*run)), [job, run] { return run_command(*job, *run); },
           &run->script}};
}

}  // namespace meshplan::cli
