#include "cli/commands.hpp"

#include "base/files.hpp"
#include "base/messages/cli.hpp"
#include "base/wording.hpp"
#include "cli/interruption.hpp"
#include "cli/terminal.hpp"
#include "planner/job/job_file.hpp"
#include "report/charts/trace.hpp"
#include "report/commands/capacity.hpp"
#include "report/commands/html.hpp"
#include "report/commands/json.hpp"
#include "report/commands/listing.hpp"
#include "report/commands/text.hpp"
#include "report/commands/what_if.hpp"
#include "report/format/phrases.hpp"

namespace meshplan::cli {
namespace {

constexpr const char* kPlanExamples = R"(Examples:
  meshplan plan job.yaml
  meshplan plan --model llama-3.1-8b --tokens 2B --deadline 24h --report plan.html    # chooses the cluster too
  meshplan plan --model ./config.json --node g5.12xlarge --nodes 1 --seq-len 2048 --method lora
  meshplan plan job.yaml --set layout.tp=8 --json    # keeps tp, and searches the rest)";

constexpr const char* kEstimateExamples = R"(Examples:
  meshplan estimate --model llama-3.1-8b --node p5.48xlarge --set layout.strategy=zero3
  meshplan estimate job.yaml --trace step.json    # open it at ui.perfetto.dev)";

constexpr const char* kListExamples = R"(Examples:
  meshplan list nodes
  meshplan list gpus --json)";

constexpr const char* kScaleExamples = R"(Examples:
  meshplan scale job.yaml --nodes 1-16
  meshplan scale --model llama-3.1-8b --node g5.48xlarge --set training.method=lora --tokens 1B)";

constexpr const char* kCompareExamples = R"(Examples:
  meshplan compare a100.yaml h100.yaml
  meshplan compare fsdp.yaml zero3.yaml --nodes 4    # flags apply to every job)";

constexpr const char* kSweepExamples = R"(Examples:
  meshplan sweep job.yaml --vary training.seq_len=2k,8k,32k --vary cluster.nodes=1,2,4
  meshplan sweep job.yaml --vary layout.strategy=ddp,fsdp,zero3 --csv strategies.csv)";

// Shows progress once an answer is slow in coming.
template <class Work>
auto with_progress_line(Work work) {
  ProgressLine line(std::chrono::seconds(2));
  auto result =
      work(Progress{[&](Count done, Count total) { line.show(real(done) / real(total), "searching"); }});
  line.clear();
  return result;
}

// It shows the best cluster so far, and prints that if it is interrupted.
std::optional<Capacity> search_clusters(const ClusterSpace& space, const JobArguments& arguments) {
  const Interruption interruption;
  ProgressLine line(std::chrono::seconds(1));
  std::optional<ClusterPlan> best;
  const auto report = [&](Count done, Count total) {
    line.show(real(done) / real(total),
              best ? wording(msg::best_so_far(describe_nodes(best->nodes, best->node()),
                                              describe_total(best->time, best->cost)))
                   : "searching");
  };
  try {
    Capacity result =
        plan_capacity(space, {report, interruption.token()}, [&](const ClusterPlan& plan) { best = plan; });
    line.clear();
    return result;
  } catch (const Cancelled&) {
    line.clear();
    if (best)
      print(arguments.json ? stopped_json(*best)
                           : stopped_text(*best, quoted(arguments, false), output_colour()));
    return std::nullopt;
  }
}

int plan_command(const JobArguments& arguments, const std::string& report, const std::string& fragment) {
  require_writable("--report", report);
  require_writable("--fragment", fragment);
  const ClusterSpace space = read_cluster_space(job_document(arguments), user_catalogue());
  const std::optional<Capacity> found =
      space.is_open() ? search_clusters(space, arguments) : plan_capacity(space);
  if (!found) return kInterrupted;
  const Capacity& result = *found;
  if (!report.empty())
    write_file(report,
               with_progress_line([&](const Progress& progress) { return to_html(result, progress); }));
  if (!fragment.empty()) write_file(fragment, to_html_fragment(result));
  print(arguments.json ? to_json(result)
                       : to_text(result, quoted(arguments, !space.is_open()), output_colour()));
  return result.is_answered() ? kAnswered : kFailed;
}

int scale_command(const JobArguments& arguments) {
  const ClusterSpace space = read_sizes(job_document(arguments), user_catalogue());
  const Scaling result = with_progress_line([&](const Progress& progress) { return scale(space, progress); });
  print_result(arguments.json, result);
  return result.is_answered() ? kAnswered : kFailed;
}

int compare_command(JobArguments arguments, const std::vector<std::string>& others) {
  // A lone file may be a list of jobs and of their files' names.
  std::vector<Value> jobs;
  if (!others.empty()) {
    jobs.push_back(scalar(arguments.file, {}));
    for (const std::string& file : others) jobs.push_back(scalar(file, {}));
  } else if (!arguments.file.empty()) {
    if (Value listed = read_document(arguments.file); listed.is_list()) jobs = std::move(listed.items);
  }
  if (jobs.size() < 2)
    throw InputError({}, {.reason = msg::cli_compare_needs_two, .hint = msg::cli_name_their_files});
  std::vector<Case> cases;
  for (Value& job : jobs) {
    arguments.file = job.text;
    job.key = job.path = "";
    assign_paths(job, "");
    cases.push_back(plan_case(job.is_map() ? "job " + std::to_string(cases.size() + 1) : job.text,
                              job.is_map() ? with_flags(job, arguments) : job_document(arguments),
                              user_catalogue()));
  }
  print_result(arguments.json, cases);
  return kAnswered;
}

int sweep_command(const JobArguments& arguments, const std::vector<std::string>& texts,
                  const std::string& csv) {
  const bool to_output = csv == "-" && !arguments.json;
  if (!to_output) require_writable("--csv", csv);
  std::vector<Variation> variations;
  std::ranges::transform(texts, std::back_inserter(variations), read_variation);
  const Sweep result = with_progress_line([&](const Progress& progress) {
    return sweep(job_document(arguments), variations, user_catalogue(), progress);
  });
  if (to_output) {
    print(to_csv(result));
    return kAnswered;
  }
  if (!csv.empty()) write_file(csv, to_csv(result));
  print_result(arguments.json, result);
  return kAnswered;
}

int estimate_command(const JobArguments& arguments, const std::string& trace_file,
                     const std::string& fragment) {
  require_writable("--trace", trace_file);
  require_writable("--fragment", fragment);
  const Job job = read_job(job_document(arguments), user_catalogue());
  const Estimate result = estimate(job);
  const Scenario& scenario = result.forecast.prediction.scenario;
  if (!trace_file.empty()) {
    const Recording recording = record_step(scenario);
    write_file(trace_file, to_chrome_trace(recording));
    if (recording.micro_batches < scenario.workload.micro_batches())
      warn(msg::cli_short_trace(recording.micro_batches, scenario.workload.micro_batches()));
  }
  if (!fragment.empty()) write_file(fragment, to_html_fragment(job, result.forecast));
  print_result(arguments.json, job, result);
  return kAnswered;
}

int list_command(const std::string& what, bool json) {
  const auto listed = read_enum<Listed>(scalar(what, {"list"}));
  const Catalogue catalogue = user_catalogue();
  print(json ? list_as_json(listed, catalogue) : list_as_text(listed, catalogue, output_colour()));
  return kAnswered;
}

}  // namespace

std::vector<Command> planning_commands() {
  struct Arguments {
    JobArguments job;
    std::string output;
    std::string fragment;
    std::vector<std::string> more;
    std::string listed;
  };
  const auto given = std::make_shared<Arguments>();
  const Option fragment{"--fragment", &given->fragment, "FILE",
                        "Also write the figures and charts as HTML to embed"};
  return {
      {"plan", "Recommend a layout, and a cluster if that is open", kPlanExamples,
       job_options(given->job,
                   {{"--report", &given->output, "FILE", "Also write one page of HTML"}, fragment}),
       [given] { return plan_command(given->job, given->output, given->fragment); }},
      {"estimate", "Predict one layout", kEstimateExamples,
       job_options(
           given->job,
           {{"--trace", &given->output, "FILE", "Write the step's timeline as a Chrome trace"}, fragment}),
       [given] { return estimate_command(given->job, given->output, given->fragment); }},
      {"scale", "Show what each further node gives", kScaleExamples, job_options(given->job),
       [given] { return scale_command(given->job); }},
      {"compare", "Set jobs side by side", kCompareExamples,
       job_options(given->job, {{"others", &given->more, "FILE", "The jobs to hold against the first"}}),
       [given] { return compare_command(given->job, given->more); }},
      {"sweep", "Plan a job for each value of some keys", kSweepExamples,
       job_options(given->job, {{"--vary", &given->more, "KEY=V1,V2",
                                 "A key and its values; repeat it for every combination", true},
                                {"-o,--csv", &given->output, "FILE", "Also write CSV; - prints it instead"}}),
       [given] { return sweep_command(given->job, given->more, given->output); }},
      {"list",
       "Show what is built in",
       kListExamples,
       {{"what", &given->listed, "KIND", "models, gpus, nodes, frameworks, targets or keys", true},
        json_option(given->job.json)},
       [given] { return list_command(given->listed, given->job.json); }}};
}

}  // namespace meshplan::cli
