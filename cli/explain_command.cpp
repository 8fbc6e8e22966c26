#include "base/files.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "exec/machine/machine.hpp"
#include "planner/diagnosis/diagnose.hpp"
#include "report/commands/diagnosis.hpp"

namespace meshplan::cli {
namespace {

constexpr const char* kExplainExamples = R"(Examples:
  meshplan explain sft.yaml zero3.json slurm-4411.out --node p4de.24xlarge --gpus 8
  meshplan explain job.yaml traces/ --report why.html
  tail -100 train.log | meshplan explain -)";

struct ExplainArguments {
  JobArguments job;
  std::vector<std::string> files;
  std::string report;
};

int explain_command(const ExplainArguments& given) {
  require_writable("--report", given.report);
  const Diagnosis diagnosis = diagnose(given.files, user_catalogue(), [&](Value document) {
    return with_flags(std::move(document), given.job);
  });
  if (!given.report.empty()) write_file(given.report, to_html(diagnosis));
  print_result(given.job.json, diagnosis);
  return kAnswered;
}

}  // namespace

std::vector<Command> explaining_commands() {
  const auto given = std::make_shared<ExplainArguments>();
  std::vector<Option> options =
      job_options(given->job, {{"--report", &given->report, "FILE", "Write a page with the timelines"}});
  options.front() = {
      "files", &given->files, "FILE",
      "Logs, traces, snapshots or their folder, and the job or its configs; - reads standard input", true};
  return {{"explain", "Say why a job died or ran slowly, from its logs and traces", kExplainExamples, options,
           [given] { return explain_command(*given); }}};
}

}  // namespace meshplan::cli
