#include "exec/dry_run/dry_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/files.hpp"
#include "base/messages/common.hpp"
#include "base/messages/dry_run.hpp"
#include "exec/dry_run/advice.hpp"
#include "exec/dry_run/peak.hpp"
#include "exec/dry_run/replay.hpp"
#include "exec/dry_run/tracing.hpp"
#include "model/readers/traced.hpp"
#include "planner/job/cluster_section.hpp"
#include "planner/job/job_edit.hpp"
#include "planner/job/job_file.hpp"

namespace meshplan {
namespace {

// A config describes the script's model if their parameters differ by less than this share.
constexpr double kSameModel = 0.001;
// The run's own peak is worth a note when it passes the last step's by this share.
constexpr double kHigherPeak = 0.01;

bool gives(const Value& document, const std::string& key) { return document.nearest(key).path == key; }

// A job with nothing but a cluster.
Job cluster_job(const Value& document, const Catalogue& catalogue, std::optional<Count> gpus) {
  Value only{.kind = Value::Kind::map, .origin = document.origin};
  if (const Value* cluster = document.find("cluster")) only.set("cluster", *cluster);
  only.set("model", scalar("script", {}));
  if (gpus) apply_edits(only, {{"cluster.gpus", *gpus}});
  return read_job(only, catalogue, Model{.architecture = std::make_shared<Architecture>()});
}

VirtualCluster target_of(Value document, const Catalogue& catalogue) {
  spell_out_gpus(document);
  if (!gives(document, "cluster.node") && !gives(document, "cluster.gpu"))
    throw InputError({}, {.reason = msg::dry_needs_gpu, .hint = msg::dry_name_gpu});
  const bool is_sized = gives(document, "cluster.gpus") || gives(document, "cluster.nodes");
  const bool is_one =
      !is_sized && !gives(document, "cluster.node") && !gives(document, "cluster.gpus_per_node");
  const Cluster cluster =
      *cluster_job(document, catalogue, is_one ? std::optional<Count>(1) : std::nullopt).cluster;
  if (cluster.node.gpu.generation.compute_capability == 0)
    throw InputError({}, {"", msg::quoted(cluster.node.gpu.title), msg::dry_not_nvidia, msg::dry_name_gpu});
  return {cluster, is_sized};
}

void require_rank(Count rank, Count ranks) {
  if (rank >= ranks)
    throw InputError({"--rank"}, {"", rank, msg::dry_not_a_rank(ranks), msg::dry_ranks_from_zero});
}

// One run of the script. Its log points into its report.
struct Attempt {
  Attempt(const DryRunOptions& options, const VirtualCluster& target, const Progress& progress)
      : end(run_virtually(options, target, scratch, progress)) {
    if (end.report) report = std::move(*end.report);
    if (end.report) log = read_step_log(report);
  }

  Scratch scratch;
  ScriptEnd end;
  ScriptReport report;
  StepLog log;
};

void read_off(DryRun& run, const ScriptReport& report) {
  run.model = report.model_name.empty() ? report.model_class : report.model_name;
  run.torch = report.torch;
  run.job = report.job;
  run.micro_batches = report.micro_batches;
  run.parameters = report.parameters;
  run.trainable = report.trainable;
  run.made_up = report.made_up;
  run.layout = {.strategy = report.key("layout.strategy", Strategy::ddp),
                .tp = report.key<Count>("layout.tp", 1),
                .micro_batch = report.key<Count>("layout.micro_batch", 0),
                .recompute = report.key("layout.recompute", Recompute::none),
                .offload = report.key("layout.offload", Offload::none)};
  run.recipe = {.seq_len = report.key<Count>("training.seq_len", 0),
                .global_batch = report.key<Count>("training.global_batch", 0),
                .precision = report.key("training.precision", Precision::fp32),
                .method = report.key("training.method", Method::full)};
}

void add_notes(DryRun& run, const Attempt& attempt, const DryRunOptions& options,
               const VirtualCluster& target) {
  const ScriptReport& report = attempt.report;
  const StepLog& log = attempt.log;
  Messages& notes = run.notes;
  const std::optional<Count> launched = attempt.end.launcher_ranks;
  if (launched && target.is_sized && *launched != target.cluster.gpus)
    notes.push_back(msg::dry_note_launcher_size(*launched, target.cluster.gpus));
  if (run.step && report.ranks != target.cluster.gpus && (target.is_sized || !launched))
    notes.push_back(msg::dry_note_other_size(report.ranks, target.cluster.gpus));
  if (run.step && log.steps < options.steps) notes.push_back(msg::dry_note_ended_early(log.steps));
  if (run.step && log.steps == 1) notes.push_back(msg::dry_note_first_step);
  if (log.recoveries > 0) notes.push_back(msg::dry_note_recovered);
  if (run.step && log.highest.allocated > log.last.peaks.allocated * (1 + kHigherPeak))
    notes.push_back(msg::dry_note_earlier_peak(log.highest.allocated));
  if (report.lacks_hub_kernels) notes.push_back(msg::dry_note_hub_kernels);
  if (report.deals_experts) notes.push_back(msg::dry_note_even_routing);
  const auto calls = [&](std::string_view word) {
    return std::ranges::any_of(report.calls,
                               [&](const Call& call) { return call.name.find(word) != std::string::npos; });
  };
  if (calls("convolution") || calls("cudnn_attention")) notes.push_back(msg::dry_note_cudnn_workspace);
  if (calls("aten._flash_attention_forward")) notes.push_back(msg::dry_note_flash_stand_in);
  if (!report.blocked.empty()) {
    const std::map<std::string, Message> kWords{{"checkpoints", msg::dry_blocked_checkpoints},
                                                {"files", msg::dry_blocked_files},
                                                {"hub", msg::dry_blocked_hub},
                                                {"trackers", msg::dry_blocked_trackers}};
    Messages words;
    for (const std::string& what : report.blocked) words.push_back(kWords.at(what));
    notes.push_back(msg::dry_note_blocked(joined(words, msg::list_and)));
  }
}

// The job as the planner takes it: with the model's config where that describes it, and else with its trace.
Job planned_job(const Job& base, const Attempt& attempt, const std::string& traced) {
  const ScriptReport& report = attempt.report;
  const auto with_model = [&](const std::string& file, const JobEdits& keys) {
    Value document = base.document;
    apply_edits(document, keys);
    apply_edits(document, {{"model", file}});
    return read_job(document, base.catalogue);
  };
  try {
    const std::string config = attempt.scratch.file("config.json");
    write_file(config, report.config);
    Job job = with_model(config, report.job);
    const Layout layout = plain_layout(job.layout, *job.cluster);
    const double counted =
        real(count_model(scenario_of(job, home_framework(job), layout).workload).parameters);
    const double adapters = job.recipe.method == Method::full ? 0 : real(report.trainable);
    if (std::abs(counted - real(report.parameters)) <= kSameModel * counted + adapters) return job;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the trace stands in for a config that is not
                                 // read.
  }
  JobEdits keys = report.job;
  std::erase_if(keys, [](const JobEdit& key) {
    return !key.key.starts_with("layout.") && key.key != "training.global_batch" &&
           key.key != "stack.optimizer_impl";
  });
  return with_model(traced, keys);
}

void add_advice(DryRun& run, const Job& base, const Attempt& attempt, const DryRunOptions& options,
                const Progress& progress) {
  const std::string traced =
      options.traced_model.empty() ? attempt.scratch.file("traced.json") : options.traced_model;
  write_file(traced, to_json(trace_model(attempt.log, attempt.report)));
  if (run.recipe.global_batch == 0) return run.notes.push_back(msg::dry_note_no_batch);
  try {
    run.advice = advise(planned_job(base, attempt, traced), run.fits(), progress.stop);
  } catch (const InputError& error) {
    run.notes.push_back(msg::dry_note_not_planned(error.message()));
    return;
  }
  if (!run.advice->as_written) return;
  run.memory.host = run.advice->as_written->memory.host;
  if (run.memory.host > run.cluster.node.host_memory)
    run.notes.push_back(msg::dry_note_host_memory(run.memory.host, run.cluster.node.host_memory));
}

}  // namespace

DryRun dry_run(const Value& job, const Catalogue& catalogue, const DryRunOptions& options,
               const Progress& progress) {
  if (options.command.empty())
    throw InputError({}, {.reason = msg::dry_needs_script, .hint = msg::dry_give_script});
  VirtualCluster target = target_of(job, catalogue);
  if (target.is_sized) require_rank(options.rank, target.cluster.gpus);
  auto attempt = std::make_unique<const Attempt>(options, target, progress);
  DryRun run{.command = fmt::format("{}", fmt::join(options.command, " ")),
             .rank = options.rank,
             .out_of_memory = attempt->log.out_of_memory};
  if (!run.out_of_memory && !attempt->end.finished)
    throw ScriptFailure(attempt->end.failure, attempt->end.output);
  if (run.out_of_memory) {
    // Where it stopped says little about how much it needs.
    target.unlimited = true;
    DryRunOptions quietly = options;
    quietly.log.clear();
    auto further = std::make_unique<const Attempt>(quietly, target, progress);
    if (further->end.finished && !further->log.out_of_memory) attempt = std::move(further);
  }

  const ScriptReport& report = attempt->report;
  const StepLog& log = attempt->log;
  const bool is_whole = !log.out_of_memory;
  const Job base = cluster_job(job, catalogue, is_whole ? report.ranks : target.cluster.gpus);
  if (is_whole) require_rank(options.rank, report.ranks);
  run.cluster = *base.cluster;
  run.steps = log.steps;
  read_off(run, report);
  run.memory = memory_of(log, report);
  run.largest = tensors_at_peak(log, report);
  run.saved = saved_for_backward(log, report);
  if (run.out_of_memory) {
    // With no limit the allocator never gives a segment back, so what it reserves then is no measure of need.
    const Bytes overhead = log.last.peaks.overhead;
    run.memory.reserved = std::max(
        {run.memory.allocated(), log.highest.allocated, run.cluster.node.gpu.memory - overhead + kMiB});
    run.memory.device = run.memory.reserved + overhead;
    run.memory.cached = {};
  }
  if (is_whole) {
    const auto framework = read_framework(scalar(report.key<std::string>("training.framework", ""), {}));
    Stack stack = framework->strategies[run.layout.strategy].stack;
    // A trainer's own figure also stands for kernels that the planner does not list, and here they are all
    // seen.
    stack.pointwise_efficiency =
        read_framework(scalar("pytorch", {}))->strategies[Strategy::ddp].stack.pointwise_efficiency;
    run.step = replay(log.last, report, run.cluster, stack);
  }
  if (gives(job, "model") || gives(job, "training") || gives(job, "layout"))
    run.notes.push_back(msg::dry_note_cluster_only);
  add_notes(run, *attempt, options, target);
  if (is_whole)
    add_advice(run, base, *attempt, options, progress);
  else if (!options.traced_model.empty())
    run.notes.push_back(msg::dry_note_not_traced);

  if (is_whole && !options.traced_model.empty() && report.model_name.empty())
    run.job.emplace(run.job.begin(), "model", std::filesystem::absolute(options.traced_model).string());
  else if (!report.model_name.empty())
    run.job.emplace(run.job.begin(), "model", report.model_name);
  std::ranges::move(write_cluster(base), std::back_inserter(run.job));
  return run;
}

}  // namespace meshplan
