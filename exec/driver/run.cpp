#include "exec/driver/run.hpp"

#include <algorithm>
#include <fstream>

#include "base/messages/common.hpp"
#include "base/messages/run.hpp"
#include "base/text.hpp"
#include "exec/driver/runnable.hpp"
#include "exec/driver/supervise.hpp"
#include "model/lowering/lower.hpp"
#include "model/protocol/checkpoint.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/job/job_edit.hpp"
#include "planner/job/job_file.hpp"
#include "planner/search/plan_search.hpp"

namespace meshplan {
namespace {

// These are enough for a median, where neither the command nor the job gives a number.
constexpr Count kUsualSteps = 10;

// A byte is a token.
constexpr Count kByteValues = 256;

// A launcher gives both the GPUs and the nodes. An edit of either would drop the other.
void add_count(Value& document, const char* key, Count count) {
  document.set(key, scalar(std::to_string(count), {}));
}

// The worker has one set of kernels, whatever the job's own stack has.
void use_workers_recipe(Value& document, const Job& given, Messages& notes) {
  const auto worker = read_framework(scalar(kWorkerFramework, {}));
  if (given.framework && given.framework->name != worker->name)
    notes.push_back(msg::run_note_other_framework(given.framework->name, worker->name));
  const AttentionKind attention = worker->strategies[Strategy::ddp].stack.attention;
  if (given.stack[&Stack::attention].value_or(attention) != attention ||
      given.stack[&Stack::fused_kernels] == false || given.stack[&Stack::fused_loss] == false) {
    notes.push_back(msg::run_note_other_kernels);
  }
  apply_edits(document, {{"training.framework", worker->name},
                         {"training.attention", kOpen},
                         {"training.fused_kernels", kOpen},
                         {"training.fused_loss", kOpen}});
}

bool names_hardware(const Value& document) {
  const Value* cluster = document.find("cluster");
  return cluster != nullptr && (cluster->find("node") != nullptr || cluster->find("gpu") != nullptr);
}

// What the job leaves unsaid is this machine, or the launcher's machines.
void default_to_here(Value& document, const std::optional<Launch>& launch) {
  if (!names_hardware(document)) document.set("cluster.node", scalar(kLocalNode, {}));
  if (!launch) return;
  const Fields cluster(document.nearest("cluster"));
  const bool is_local = cluster.has("node") && fold(cluster.at("node").text) == kLocalNode;
  if (!cluster.has("gpus") && (is_local || !cluster.has("nodes")))
    add_count(document, "cluster.gpus", launch->ranks);
  if (is_local && document.nearest("cluster").find("nodes") == nullptr)
    add_count(document, "cluster.nodes", ceil_div(launch->ranks, launch->ranks_per_node));
}

// A prediction for other hardware says nothing about a run on this.
void move_here(Value& document, const Job& given, const std::optional<Launch>& launch, Messages& notes) {
  const Cluster& cluster = *given.cluster;
  if (const Gpu& gpu = cluster.node.gpu; gpu.needs_own_software())
    given.refuse({"cluster", msg::quoted(gpu.title), msg::worker_lacks_part, msg::worker_estimate_part});
  if (launch && launch->ranks != cluster.gpus) {
    given.refuse({"cluster", "", msg::ranks_differ_from_job(cluster.gpus, launch->launcher, launch->ranks),
                  msg::ranks_leave_size_out});
  }
  if (cluster.node.name == kLocalNode) {
    if (launch || cluster.nodes() == 1) return;
    given.refuse({"cluster.nodes", cluster.nodes(), msg::ranks_need_launcher, msg::ranks_use_launcher});
  }
  const Count per_node = launch ? launch->ranks_per_node : cluster.gpus;
  const Node here = given.catalogue.local(per_node);
  if (here.gpu.name == cluster.node.gpu.name && per_node == cluster.gpus_in_use_per_node()) return;
  notes.push_back(msg::run_note_other_hardware(cluster.gpus, cluster.node.gpu.title));
  apply_edits(
      document,
      {{"cluster", kOpen}, {"cluster.node", std::string(kLocalNode)}, {"cluster.gpus", cluster.gpus}});
  add_count(document, "cluster.nodes", ceil_div(cluster.gpus, per_node));
}

void require_fit(const RunReport& report, const Node& here) {
  const Prediction& prediction = report.forecast.prediction;
  const MemoryUse& memory = prediction.memory;
  if (report.is_rehearsal() && memory.reserved > here.gpu.memory)
    throw Error(msg::run_rank_too_large(memory.reserved, here.gpu.title, here.gpu.memory));
  if (!report.is_rehearsal() && !prediction.fits()) {
    // The message names this machine, because the job may name other hardware.
    const Message device = here.gpu.is_cpu ? msg::run_on_cpu_process() : msg::verbatim(here.gpu.title);
    throw Error(msg::run_job_too_large(report.job.cluster->gpus, device, describe_overflow(memory, here)));
  }
}

void check_options(const RunOptions& options, const Job& job, const std::optional<Launch>& launch) {
  const auto refuse = [](const char* flag, const std::string& value, const Message& reason,
                         const Message& hint) {
    throw InputError({flag}, {"", value.empty() ? Message() : msg::quoted(value), reason, hint});
  };
  if (options.rehearse && launch)
    refuse("--rehearse", "", msg::run_rehearsal_is_one_rank,
           msg::run_start_without_launcher(launch->launcher));
  if (options.rank && (!options.rehearse || *options.rank >= job.cluster->gpus)) {
    refuse("--rank", std::to_string(*options.rank), msg::run_no_such_rank,
           msg::run_use_rank_up_to(job.cluster->gpus - 1));
  }
  if (!options.dump.empty() && job.cluster->gpus > 1)
    refuse("--dump", "", msg::run_dump_needs_one_process, msg::run_set_one_gpu);
  if (options.data.empty()) return;
  std::error_code absent;
  if (!std::filesystem::is_regular_file(options.data, absent) || std::ifstream(options.data).get() == EOF)
    refuse("--data", options.data, msg::run_data_unreadable, msg::run_name_text_file);
  const Head* head = job.model.architecture->find<Head>();
  if (head == nullptr || head->kind == HeadKind::classifier)
    refuse("--data", options.data, msg::run_data_has_no_labels, msg::run_leave_data_out);
  if (head->vocab < kByteValues)
    refuse("--data", options.data, msg::run_vocabulary_too_small, msg::run_use_vocabulary(kByteValues));
}

std::optional<Manifest> newest_checkpoint(const RunOptions& options) {
  if (options.checkpoint.empty()) {
    if (!options.checkpoint_every) return std::nullopt;
    throw InputError({"--checkpoint-every"},
                     {.reason = msg::checkpoint_needs_folder, .hint = msg::checkpoint_add_folder});
  }
  if (options.rehearse)
    throw InputError({"--checkpoint"}, {.reason = msg::checkpoint_not_rehearsed, .hint = msg::remove_it});
  std::error_code error;
  std::filesystem::create_directories(options.checkpoint, error);
  if (error)
    throw InputError({"--checkpoint"},
                     {"", msg::quoted(options.checkpoint), msg::checkpoint_not_a_folder(error.message())});
  const std::vector<Count> steps = checkpoint_steps(options.checkpoint);
  if (steps.empty()) return std::nullopt;
  return read_manifest(checkpoint_folder(options.checkpoint, steps.back()));
}

// The forecast follows the kernels that the worker really uses.
void note_kernels(RunReport& report, const std::vector<KernelCheck>& checks) {
  const auto is_sound = [](const KernelCheck& check) { return check.fault.empty(); };
  // The first rank that falls back speaks for all.
  if (!std::ranges::all_of(report.kernels, is_sound)) return;
  report.kernels = checks;
  if (std::ranges::all_of(checks, is_sound)) return;
  std::vector<std::string> fused{"softmax", "lora"};
  for (const KernelCheck& check : checks) {
    if (!is_sound(check)) report.notes.push_back(msg::run_note_kernel_fell_back(check.name, check.fault));
    if (is_sound(check) && check.name != "loss") fused.push_back(check.name);
  }
  report.job = edited(report.job, {{"stack.fuses", fused}});
  report.forecast =
      forecast(report.job, scenario_of(report.job, report.job.framework, report.request.workload.layout));
}

WorkerRequest request_of(const RunReport& report, const Node& here, const RunOptions& options) {
  const Workload& workload = report.forecast.prediction.scenario.workload;
  const std::optional<RunLength>& length = report.job.length;
  const bool on_cpu = here.gpu.is_cpu;
  const Transport between_ranks =
      options.transport.value_or(on_cpu || options.machine.shares_gpus ? Transport::gloo : Transport::nccl);
  if (on_cpu && between_ranks == Transport::nccl)
    throw InputError({"--transport"},
                     {"", msg::quoted(Transport::nccl), msg::run_nccl_needs_gpus, msg::use(Transport::gloo)});
  return {.workload = workload,
          .program = lower(workload, work_of(workload), workload.micro_batches()),
          .device = on_cpu ? DeviceKind::cpu : DeviceKind::cuda,
          .transport = options.rehearse ? Transport::rehearsal : between_ranks,
          .steps = options.steps.value_or(length && length->unit == LengthUnit::steps ? length->amount
                                                                                      : kUsualSteps),
          .seed = options.seed,
          .learning_rate = options.learning_rate,
          .timeout = options.timeout,
          .traces = options.traces,
          .checkpoints = {options.checkpoint, options.checkpoint_every.value_or(0),
                          report.job.run.checkpoint == CheckpointMode::async}};
}

std::vector<RankConfig> ranks_of(const RunReport& report, const Node& here, const RunOptions& options,
                                 const std::optional<Launch>& launch) {
  std::vector<RankConfig> ranks = local_ranks(here, launch);
  if (!launch) ranks.resize(options.rehearse ? 1 : report.job.cluster->gpus);
  if (options.rehearse) ranks.front().rank = report.rehearsed_rank;
  for (RankConfig& config : ranks) {
    config.shares_gpu = options.machine.shares_gpus;
    config.data = options.data;
    config.dump = options.dump;
  }
  return ranks;
}

}  // namespace

Run prepare_run(Value document, const ProfileFolders& folders, const RunOptions& options,
                const std::optional<Launch>& launch) {
  // A launcher has placed the ranks itself, and may show each only its own GPU.
  const MachineUse use{options.machine.device, options.machine.shares_gpus || launch || options.rehearse};
  const Catalogue catalogue = user_catalogue(folders, use);
  RunReport report;
  if (!options.rehearse) default_to_here(document, launch);
  const std::optional<Manifest> saved = newest_checkpoint(options);
  // The default batch follows the number of GPUs, which may have changed.
  if (saved && document.nearest("training.global_batch").key != "global_batch")
    apply_edits(document, {{"training.global_batch", saved->global_batch}});
  const Job given = read_job(document, catalogue);
  use_workers_recipe(document, given, report.notes);
  if (!options.rehearse) move_here(document, given, launch, report.notes);
  report.job = read_job(std::move(document), catalogue);
  const Node here = options.rehearse ? catalogue.local(1) : report.job.cluster->node;
  require_runnable_on(report.job, here.gpu);
  require_runnable(report.job);
  check_options(options, report.job, launch);

  report.forecast = forecast(report.job, PlanSearch(report.job).choose());
  require_honoured(report.job, report.forecast.prediction.scenario.workload.layout);
  report.request = request_of(report, here, options);
  if (saved) {
    require_same_run(*saved, manifest_of(report.request.workload, options.seed),
                     checkpoint_folder(options.checkpoint, saved->step));
    report.request.checkpoints.resumed_from = saved->step;
  }
  report.device_title = here.gpu.title;
  report.rehearsed_rank = options.rank.value_or(report.forecast.prediction.memory.stage *
                                                report.request.workload.mesh().pipeline().stride);
  if (!options.force) require_fit(report, here);
  if (options.machine.shares_gpus) report.notes.push_back(msg::run_note_shared_gpus);
  std::vector<RankConfig> ranks = ranks_of(report, here, options, launch);
  return {std::move(report), std::move(ranks)};
}

Job job_on_this_machine(Value document, const ProfileFolders& folders, const MachineUse& use,
                        Messages& notes) {
  const Catalogue catalogue = user_catalogue(folders, use);
  default_to_here(document, std::nullopt);
  move_here(document, read_job(document, catalogue), std::nullopt, notes);
  return read_job(std::move(document), catalogue);
}

RunReport execute(Run run, const std::function<void(const Measurement&)>& on_step,
                  const std::stop_token& stop) {
  RunReport& report = run.report;
  const Count resumed_from = report.request.checkpoints.resumed_from;
  if (resumed_from >= report.request.steps) {
    report.notes.push_back(msg::checkpoint_already_done(resumed_from));
    return std::move(report);
  }
  const auto start = std::chrono::steady_clock::now();
  const auto on_event = [&](const Event& event) {
    if (event.kind == Event::Kind::kernels) note_kernels(report, event.kernels);
    if (event.kind == Event::Kind::saved) report.saves.push_back(event.checkpoint);
    if (event.kind == Event::Kind::resumed) {
      report.loaded = event.checkpoint;
      report.restart =
          Seconds(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    if (event.step.ranks.empty()) return;
    report.measured.add(event.step);
    on_step(report.measured);
  };
  report.failure = supervise(report.request, run.ranks, on_event, stop);
  return std::move(report);
}

}  // namespace meshplan
