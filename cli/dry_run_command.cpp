#include "base/files.hpp"
#include "base/inputs.hpp"
#include "base/messages/common.hpp"
#include "base/messages/dry_run.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "cli/virtual_run.hpp"
#include "exec/dry_run/dry_run.hpp"
#include "report/charts/trace.hpp"
#include "report/commands/dry_run.hpp"

namespace meshplan::cli {
namespace {

constexpr const char* kDryRunExamples = R"(Examples:
  meshplan dry-run --node p4de.24xlarge --gpus 8 -- train.py --lr 2e-5
  meshplan dry-run --gpu h100 -- torchrun --nnodes 4 --nproc-per-node 8 train.py
  meshplan dry-run --gpu l40s -o unet.json -- accelerate launch train.py    # then: meshplan plan --model unet.json

It runs your code, with your rights. It needs PyTorch's CUDA build, and no GPU. Only the job's cluster is used.)";

constexpr Range kDrySteps{1, 1e6};

// The values are as they were typed.
struct DryRunArguments {
  DryRunOptions options;
  std::optional<std::string> steps;
  std::optional<std::string> rank;
  std::optional<std::string> timeout;
  std::string trace;
};

DryRunOptions dry_run_options(const DryRunArguments& arguments) {
  DryRunOptions options = arguments.options;
  if (arguments.steps) options.steps = read_count(scalar(*arguments.steps, {"--steps"}), kDrySteps);
  if (arguments.rank) options.rank = read_count(scalar(*arguments.rank, {"--rank"}), kNotNegative);
  if (arguments.timeout) options.timeout = read_duration(scalar(*arguments.timeout, {"--timeout"}));
  for (const std::string& word : options.command) note_input(word);
  require_writable("--output", options.traced_model);
  require_writable("--trace", arguments.trace);
  require_writable("--log", options.log);
  return options;
}

int dry_run_command(const JobArguments& job, const DryRunArguments& arguments) {
  const DryRunOptions options = dry_run_options(arguments);
  DryRun run;
  watch_virtual_run([&](const Progress& progress) {
    run = dry_run(job_document(job), user_catalogue(), options, progress);
  });
  if (!arguments.trace.empty() && run.step) write_file(arguments.trace, to_chrome_trace(run.step->spans));
  print_result(job.json, run);
  if (!options.traced_model.empty() && run.step) inform(msg::dry_saved(options.traced_model));
  return kAnswered;
}

}  // namespace

std::vector<Command> dry_run_commands() {
  const auto job = std::make_shared<JobArguments>();
  const auto dry = std::make_shared<DryRunArguments>();
  const std::vector<Option> options{
      {"--python", &dry->options.python, "PATH",
       "The Python that has the script's libraries; python3 by default"},
      {"--steps", &dry->steps, "N", "Stop after this many optimizer steps; 3 by default"},
      {"--rank", &dry->rank, "N", "The rank to run as; 0 by default"},
      {"--timeout", &dry->timeout, "TIME", "How long the start, or a step, may take; 5m by default"},
      {"-o,--output", &dry->options.traced_model, "FILE",
       "Save the traced model, which a job can name as its model"},
      {"--trace", &dry->trace, "FILE", "Write the last step's timeline as a Chrome trace"},
      {"--log", &dry->options.log, "FILE", "Keep what the script prints"}};
  return {{"dry-run", "Run your own script on a virtual GPU: whether it fits, and how fast it is",
           kDryRunExamples, job_options(*job, options), [job, dry] { return dry_run_command(*job, *dry); },
           &dry->options.command}};
}

}  // namespace meshplan::cli
