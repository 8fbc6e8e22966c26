#include "exec/driver/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "base/text.hpp"
#include "exec/driver/runnable.hpp"
#include "exec/driver/supervise.hpp"
#include "model/lowering/lower.hpp"
#include "model/training/rules.hpp"
#include "planner/forecast/explain.hpp"
#include "planner/job/job_file.hpp"
#include "planner/search/plan_search.hpp"

namespace meshplan {
namespace {

// Enough for a median, where neither the command nor the job gives a number.
constexpr Count kUsualSteps = 10;

// A byte is a token.
constexpr Count kByteValues = 256;

void set(Value& document, const std::string& key, const std::string& text) {
  override_key(document, key, scalar(text, {}));
}

// The worker has one set of kernels, whatever the job's own stack has.
void use_workers_recipe(Value& document, const Job& given, Messages& notes) {
  const auto worker = read_framework(scalar(kWorkerFramework, {}));
  if (given.framework && given.framework->name != worker->name) {
    notes.push_back(
        fmt::format("The job names {}; the prediction is for the {} framework profile, which is what ran.",
                    given.framework->name, worker->name));
  }
  const AttentionKind attention = worker->strategies[Strategy::ddp].stack.attention;
  if (given.stack[&Stack::attention].value_or(attention) != attention ||
      given.stack[&Stack::fused_kernels] == false || given.stack[&Stack::fused_loss] == false) {
    notes.emplace_back(
        "The worker always uses SDPA's flash kernel, its own fused layers and its own loss; so does the "
        "prediction.");
  }
  set(document, "training.framework", worker->name);
  for (const char* key : {"training.attention", "training.fused_kernels", "training.fused_loss"})
    document.set(key, {});
}

Catalogue catalogue_with(const ProfileFolders& folders, MachineUse use) {
  return Catalogue(folders, [use](const Catalogue& known, std::optional<Count> ranks) {
    return local_node(known, ranks, use);
  });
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
    document.set("cluster.gpus", scalar(std::to_string(launch->ranks), {}));
  if (is_local && document.nearest("cluster").find("nodes") == nullptr) {
    document.set("cluster.nodes",
                 scalar(std::to_string(ceil_div(launch->ranks, launch->ranks_per_node)), {}));
  }
}

// A prediction for other hardware says nothing about a run on this.
void move_here(Value& document, const Job& given, const std::optional<Launch>& launch, Messages& notes) {
  const Cluster& cluster = *given.cluster;
  if (launch && launch->ranks != cluster.gpus) {
    given.refuse(
        {"cluster", "",
         fmt::format("has {} GPUs, but {} started {} ranks", cluster.gpus, launch->launcher, launch->ranks),
         "Make them agree, or leave the size out of the job."});
  }
  if (cluster.node.name == kLocalNode) {
    if (launch || cluster.nodes() == 1) return;
    given.refuse({"cluster.nodes", std::to_string(cluster.nodes()), "needs a launcher",
                  "Start it with torchrun --no-python, or with srun."});
  }
  const Count per_node = launch ? launch->ranks_per_node : cluster.gpus;
  const Node here = given.catalogue.local(per_node);
  if (here.gpu.name == cluster.node.gpu.name && per_node == cluster.gpus_in_use_per_node()) return;
  notes.push_back(
      fmt::format("The job names {} x {}; the plan, the prediction and the run are for this machine instead. "
                  "--rehearse checks one rank of the job's own plan.",
                  cluster.gpus, cluster.node.gpu.title));
  document.set("cluster", parse_yaml(fmt::format("{{node: {}, gpus: {}, nodes: {}}}", kLocalNode,
                                                 cluster.gpus, ceil_div(cluster.gpus, per_node)),
                                     ""));
}

void require_fit(const RunReport& report, const Node& here) {
  const Prediction& prediction = report.forecast.prediction;
  const MemoryUse& memory = prediction.memory;
  if (report.is_rehearsal() && memory.reserved > here.gpu.memory) {
    throw std::runtime_error(fmt::format(
        "the rank is predicted to need {}, and this machine's {} has {}. --force starts it anyway.",
        format_bytes(memory.reserved), here.gpu.title, format_bytes(here.gpu.memory)));
  }
  if (!report.is_rehearsal() && !prediction.fits()) {
    // Where it would run is said, because the job may name other hardware.
    throw std::runtime_error(
        fmt::format("the job is predicted not to fit here, on {} x {}: {}. --rehearse runs one rank of the "
                    "job's own plan, "
                    "and --force starts it anyway.",
                    report.job.cluster->gpus, here.gpu.is_cpu ? "CPU process" : here.gpu.title,
                    describe_overflow(memory, here)));
  }
}

void check_options(const RunOptions& options, const Job& job, const std::optional<Launch>& launch) {
  const auto refuse = [](const char* flag, const std::string& value, const std::string& reason,
                         const std::string& hint) {
    throw InputError({flag}, {"", value.empty() ? "" : "'" + value + "'", reason, hint});
  };
  if (options.rehearse && launch)
    refuse("--rehearse", "", "runs one rank", "Start it without " + launch->launcher + ".");
  if (options.rank && (!options.rehearse || *options.rank >= job.cluster->gpus)) {
    refuse("--rank", std::to_string(*options.rank), "is not a rank to rehearse",
           fmt::format("Use 0 to {}, with --rehearse.", job.cluster->gpus - 1));
  }
  if (!options.dump.empty() && job.cluster->gpus > 1)
    refuse("--dump", "", "needs a run of one process", "Set cluster.gpus to 1.");
  if (options.data.empty()) return;
  std::error_code absent;
  if (!std::filesystem::is_regular_file(options.data, absent) || std::ifstream(options.data).get() == EOF) {
    refuse("--data", options.data, "is not a readable file with anything in it", "Name a text file.");
  }
  const Head* head = job.model.architecture->find<Head>();
  if (head == nullptr || head->kind == HeadKind::classifier) {
    refuse("--data", options.data, "has no labels, and this model is no language model",
           "Leave it out, to train on random samples.");
  }
  if (head->vocab < kByteValues) {
    refuse("--data", options.data, "needs a token for each byte value", "Use a vocabulary of 256 or more.");
  }
}

WorkerRequest order_of(const RunReport& report, const Node& here, const RunOptions& options) {
  const Workload& workload = report.forecast.prediction.scenario.workload;
  const std::optional<RunLength>& length = report.job.length;
  const bool on_cpu = here.gpu.is_cpu;
  const Transport between_ranks =
      options.transport.value_or(on_cpu || options.machine.shares_gpus ? Transport::gloo : Transport::nccl);
  if (on_cpu && between_ranks == Transport::nccl)
    throw InputError({"--transport"}, {"", "'nccl'", "needs GPUs", "Use gloo."});
  return {.workload = workload,
          .program = lower(workload, work_of(workload), workload.micro_batches()),
          .device = on_cpu ? DeviceKind::cpu : DeviceKind::cuda,
          .transport = options.rehearse ? Transport::rehearsal : between_ranks,
          .steps = options.steps.value_or(length && length->unit == LengthUnit::steps ? length->amount
                                                                                      : kUsualSteps),
          .seed = options.seed,
          .learning_rate = options.learning_rate,
          .timeout = options.timeout,
          .traces = options.traces};
}

std::vector<RankConfig> places_of(const RunReport& report, const Node& here, const RunOptions& options,
                                  const std::optional<Launch>& launch) {
  std::vector<RankConfig> places = local_places(here, launch);
  if (!launch) places.resize(options.rehearse ? 1 : report.job.cluster->gpus);
  if (options.rehearse) places.front().rank = report.rehearsed_rank;
  for (RankConfig& place : places) {
    place.shares_gpu = options.machine.shares_gpus;
    place.data = options.data;
    place.dump = options.dump;
  }
  return places;
}

}  // namespace

Run prepare_run(Value document, const ProfileFolders& folders, const RunOptions& options,
                const std::optional<Launch>& launch) {
  // A launcher has placed the ranks itself, and may show each only its own GPU.
  const MachineUse use{options.machine.device, options.machine.shares_gpus || launch || options.rehearse};
  const Catalogue catalogue = catalogue_with(folders, use);
  RunReport report;
  if (!options.rehearse) default_to_here(document, launch);
  const Job given = read_job(document, catalogue);
  use_workers_recipe(document, given, report.notes);
  if (!options.rehearse) move_here(document, given, launch, report.notes);
  report.job = read_job(std::move(document), catalogue);
  require_runnable(report.job);
  check_options(options, report.job, launch);

  report.forecast = forecast(report.job, PlanSearch(report.job).choose());
  const Node here = options.rehearse ? catalogue.local(1) : report.job.cluster->node;
  report.order = order_of(report, here, options);
  report.device_title = here.gpu.title;
  report.rehearsed_rank = options.rank.value_or(report.forecast.prediction.memory.stage *
                                                report.order.workload.mesh().pipeline().stride);
  if (!options.force) require_fit(report, here);
  if (options.machine.shares_gpus)
    report.notes.emplace_back("Ranks may share a GPU and talk through the host: the times mean nothing.");
  std::vector<RankConfig> places = places_of(report, here, options, launch);
  return {std::move(report), std::move(places)};
}

Job job_on_this_machine(Value document, const ProfileFolders& folders, const MachineUse& use,
                        Messages& notes) {
  const Catalogue catalogue = catalogue_with(folders, use);
  default_to_here(document, std::nullopt);
  move_here(document, read_job(document, catalogue), std::nullopt, notes);
  return read_job(std::move(document), catalogue);
}

RunReport execute(Run run, const std::function<void(const Measurement&)>& on_step,
                  const std::stop_token& stop) {
  RunReport& report = run.report;
  report.failure = supervise(
      report.order, run.places,
      [&](const Event& event) {
        if (event.step.ranks.empty()) return;
        report.measured.add(event.step);
        on_step(report.measured);
      },
      stop);
  return std::move(report);
}

}  // namespace meshplan
