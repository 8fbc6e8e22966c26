#include "planner/job/job_file.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "model/arch/limits.hpp"
#include "planner/job/cluster_section.hpp"

namespace meshplan {
namespace {

// An ordinary fine-tune, for a job that gives neither.
constexpr Count kUsualSeqLen = 2048;
constexpr Count kUsualBatch = 128;

constexpr Range kLengthRange{1, 1e18};

LayoutChoices read_layout(const Fields& job) {
  const Fields fields = job.section(
      "layout", {"strategy", "shard_group", "tp", "pp", "cp", "ep", "expert_tp", "sequence_parallel",
                 "cp_kind", "schedule", "virtual_stages", "micro_batch", "recompute", "offload", "tables"});
  return {.strategy = fields.maybe_choice<Strategy>("strategy"),
          .shard_group = fields.maybe_count("shard_group", kGpuRange),
          .tp = fields.maybe_count("tp", kHeadRange),
          .pp = fields.maybe_count("pp", kHeadRange),
          .cp = fields.maybe_count("cp", kHeadRange),
          .ep = fields.maybe_count("ep", kExpertRange),
          .expert_tp = fields.maybe_count("expert_tp", kHeadRange),
          .sequence_parallel = fields.maybe_flag("sequence_parallel"),
          .cp_kind = fields.maybe_choice<ContextKind>("cp_kind"),
          .schedule = fields.maybe_choice<Schedule>("schedule"),
          .virtual_stages = fields.maybe_count("virtual_stages", kLayerRange),
          .micro_batch = fields.maybe_count("micro_batch", kBatchRange),
          .recompute = fields.maybe_choice<Recompute>("recompute"),
          .offload = fields.maybe_choice<Offload>("offload"),
          .tables = fields.maybe_choice<TableSharding>("tables")};
}

Lora read_lora(const Fields& training) {
  const Fields fields = training.section("lora", {"rank", "targets"});
  Lora lora;
  lora.rank = fields.maybe_count("rank", {1, 1 << 14}).value_or(lora.rank);
  const std::vector<std::string> targets = fields.strings("targets");
  if (fields.has("targets") && !(targets.size() == 1 && fold(targets.front()) == fold("all-linear"))) {
    lora.targets = fields.choices<LoraTarget>("targets");
  }
  return lora;
}

std::optional<RunLength> read_length(const Fields& training) {
  training.exclusive("tokens", "samples");
  training.exclusive("tokens", "steps");
  training.exclusive("samples", "steps");
  if (training.has("epochs") && !training.has("samples")) {
    training.at("epochs").refuse("needs the size of the data set",
                                 "Add samples, or give tokens or steps instead.");
  }
  for (const LengthUnit unit : all_of<LengthUnit>()) {
    if (!training.has(name_of(unit))) continue;
    return RunLength{unit, training.count(name_of(unit), kLengthRange),
                     training.maybe_number("epochs", {1e-6, 1e6}).value_or(1)};
  }
  return std::nullopt;
}

// The usual batch, or the next larger one that divides among the ranks.
Count usual_batch(const Job& job) {
  const Layout layout = plain_layout(job.layout, *job.cluster);
  const Count step = std::max<Count>(1, job.cluster->gpus / layout.gpus_per_replica()) * layout.micro_batch;
  return ceil_div(kUsualBatch, step) * step;
}

void read_images(const Fields& fields, const Architecture& model, Recipe& recipe) {
  recipe.images = fields.maybe_count("images", kImagesRange).value_or(0);
  recipe.freeze_vision = fields.maybe_flag("freeze_vision").value_or(false);
  if (!model.has_tower() && (recipe.images > 0 || recipe.freeze_vision)) {
    fields.at(recipe.images > 0 ? "images" : "freeze_vision")
        .refuse("needs a language model whose vision tower meshplan knows", "Remove it.");
  }
  const Value* size = fields.find("image_size");
  if (!model.vision) {
    if (size != nullptr) size->refuse("means nothing to a model without images", "Remove it.");
    return;
  }
  const Vision& vision = *model.vision;
  recipe.image = size != nullptr ? read_image_size(*size) : vision.size;
  if (size != nullptr && vision.fixed && recipe.image != vision.size) {
    size->refuse(fmt::format("is not the {} pixels that this tower scales or tiles every image to",
                             vision.size.height),
                 "Remove it, and count each tile as an image.");
  }
}

// The length of a sample that is no text.
void fix_sequence(const Fields& fields, const Architecture& model, Recipe& recipe) {
  if (model.sample == SampleKind::sequence) return;
  recipe.seq_len = model.is_transformer() && model.vision ? model.vision->tokens.positions(recipe.image) : 1;
  if (fields.has("tokens"))
    fields.at("tokens").refuse("means nothing to this model", "Give samples or steps instead.");
}

Relaxations read_relaxations(const Fields& fields) {
  fields.exclusive("local_steps", "parameter_servers");
  return {.compression = fields.maybe_number("gradient_compression", {1, 1e5}).value_or(1),
          .local_steps = fields.maybe_count("local_steps", {1, 1e6}).value_or(1),
          .parameter_servers = fields.maybe_count("parameter_servers", or_zero(kGpuRange)).value_or(0),
          .async_pipeline = fields.maybe_flag("async_pipeline").value_or(false)};
}

void read_training(const Fields& fields, Job& job) {
  if (const Value* name = fields.find("framework")) job.framework = read_framework(*name);
  const Count longest = job.model.architecture->max_positions.value_or(kUsualSeqLen);
  const auto& peak = job.cluster->node.gpu.peak;
  const Precision half = peak[Dtype::bf16] ? Precision::bf16_mixed : Precision::fp16_mixed;
  job.recipe = {
      .seq_len = fields.maybe_count("seq_len", kSequenceRange).value_or(std::min(kUsualSeqLen, longest)),
      .global_batch = fields.maybe_count("global_batch", kBatchRange).value_or(usual_batch(job)),
      .precision = fields.maybe_choice<Precision>("precision")
                       .value_or(peak[working_dtype(half)] >= peak[Dtype::fp32] ? half : Precision::fp32),
      .optimizer = fields.maybe_choice<Optimizer>("optimizer").value_or(Optimizer::adamw),
      .method =
          fields.maybe_choice<Method>("method").value_or(fields.has("lora") ? Method::lora : Method::full),
      .lora = read_lora(fields),
      .relaxed = read_relaxations(fields)};
  read_images(fields, *job.model.architecture, job.recipe);
  fix_sequence(fields, *job.model.architecture, job.recipe);
  job.stack.set(&Stack::attention, fields.maybe_choice<AttentionKind>("attention"));
  job.stack.set(&Stack::fused_kernels, fields.maybe_flag("fused_kernels"));
  job.stack.set(&Stack::fused_loss, fields.maybe_flag("fused_loss"));
  job.stack.set(&Stack::overlap, fields.maybe_flag("overlap"));
  job.stack.set(&Stack::reduce_dtype, fields.maybe_choice<ReduceDtype>("reduce_dtype"));
  job.stack.set(&Stack::loading, fields.maybe_choice<Loading>("loading"));
  job.length = read_length(fields);
}

RunSettings read_run_settings(const Fields& job) {
  const Fields fields = job.section(
      "run", {"checkpoint", "checkpoint_interval", "storage_gb_s", "restart", "gpu_hours_per_failure",
              "node_hours_per_interruption", "loader_samples_per_second", "data_gb_s", "sample_bytes"});
  constexpr Range kHours{1, 1e15};
  RunSettings run;
  run.checkpoint = fields.maybe_choice<CheckpointMode>("checkpoint").value_or(run.checkpoint);
  const Value* interval = fields.find("checkpoint_interval");
  if (interval != nullptr && fold(read_string(*interval)) != "best")
    run.checkpoint_interval = read_duration(*interval);
  if (const auto rate = fields.maybe_number("storage_gb_s", kRateRange))
    run.storage_rate = *rate * kGBPerSecond;
  if (const Value* restart = fields.find("restart")) run.restart = read_duration(*restart);
  run.gpu_hours_per_failure =
      fields.maybe_number("gpu_hours_per_failure", kHours).value_or(run.gpu_hours_per_failure);
  run.node_hours_per_interruption =
      fields.maybe_number("node_hours_per_interruption", kHours).value_or(run.node_hours_per_interruption);
  run.loader_samples_per_second = fields.maybe_number("loader_samples_per_second", kPositive);
  if (const auto rate = fields.maybe_number("data_gb_s", kPositive)) run.data_rate = *rate * kGBPerSecond;
  if (const auto bytes = fields.maybe_count("sample_bytes", {1, 1e15}))
    run.sample_bytes = real(*bytes) * kByte;
  return run;
}

Goal read_goal(const Fields& job) {
  const Fields fields = job.section("goal", {"minimize", "deadline", "budget_usd"});
  Goal goal{.minimize = fields.maybe_choice<Minimize>("minimize").value_or(Minimize::time)};
  if (const Value* deadline = fields.find("deadline")) goal.deadline = read_duration(*deadline);
  if (const auto budget = fields.maybe_number("budget_usd", kPositive)) goal.budget = Usd(*budget);
  return goal;
}

void set_origin(Value& value, const Origin& origin) {
  value.origin = origin;
  for (Value& item : value.items) set_origin(item, origin);
}

}  // namespace

Job read_job(Value document, const Catalogue& catalogue, const std::optional<Model>& model) {
  spell_out_gpus(document);
  Job job{.document = std::move(document), .catalogue = catalogue};
  const Fields fields(job.document, {"model", "training", "cluster", "layout", "goal", "run", "trials"});
  // clang-format off
  const Fields training = fields.section(
      "training", {"framework", "seq_len", "global_batch", "tokens", "samples", "epochs", "steps", "precision",
                   "optimizer", "method", "lora", "attention", "fused_kernels", "fused_loss", "overlap",
                   "reduce_dtype", "images", "image_size", "freeze_vision", "loading", "gradient_compression",
                   "local_steps", "parameter_servers", "async_pipeline"});
  // clang-format on
  if (!fields.has("model")) {
    job.refuse({.key = "model",
                .reason = "is missing",
                .hint = "Name a preset or a config.json, in the job or with --model."});
  }
  job.model = model ? *model
                    : read_model(fields.at("model"),
                                 training.maybe_count("seq_len", kSequenceRange).value_or(kUsualSeqLen));
  Rental rental = read_cluster(fields, catalogue);
  job.cluster = std::make_shared<Cluster>(std::move(rental.cluster));
  job.spot = rental.spot;
  job.layout = read_layout(fields);
  read_training(training, job);
  job.goal = read_goal(fields);
  job.run = read_run_settings(fields);
  job.trials = fields.maybe_count("trials", {1, 1e6}).value_or(1);
  if (job.run.data_rate && !sample_bytes(job)) {
    job.refuse(
        {.key = "run.data_gb_s", .reason = "needs the size of a sample", .hint = "Add run.sample_bytes."});
  }
  return job;
}

void override_key(Value& document, const std::string& key, Value value) {
  // Setting the first of a pair drops the second.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 20> kRivals{{
      {"cluster.nodes", "cluster.max_nodes"},
      {"cluster.gpus", "cluster.max_nodes"},
      {"cluster.max_nodes", "cluster.nodes"},
      {"cluster.max_nodes", "cluster.gpus"},
      {"cluster.node", "cluster.providers"},
      {"cluster.node", "cluster.gpu_types"},
      {"cluster.prices", "cluster.usd_per_node_hour"},
      {"cluster.nodes", "cluster.gpus"},
      {"cluster.gpus", "cluster.nodes"},
      {"cluster.node", "cluster.gpu"},
      {"cluster.node", "cluster.gpus_per_node"},
      {"cluster.gpu", "cluster.node"},
      {"training.tokens", "training.samples"},
      {"training.tokens", "training.epochs"},
      {"training.tokens", "training.steps"},
      {"training.steps", "training.samples"},
      {"training.steps", "training.epochs"},
      {"training.steps", "training.tokens"},
      {"training.samples", "training.tokens"},
      {"training.samples", "training.steps"},
  }};
  for (const auto& [winner, loser] : kRivals) {
    if (winner == key && document.nearest(loser).path == loser) document.set(loser, {});
  }
  const Value* model = document.find("model");
  if ((key == "model.assume" || key == "model.labels") && model != nullptr && !model->is_map()) {
    // A model's name makes room for the keys beside it.
    Value name = *model;
    document.set("model", {.origin = name.origin});
    document.set("model.config", std::move(name));
  }
  document.set(key, std::move(value));
}

void apply_setting(Value& document, const std::string& setting, const std::string& flag) {
  const Origin origin{flag};
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError(origin, {"", "'" + setting + "'", "is not KEY=VALUE", "Write it like layout.tp=2."});
  }
  const std::string key = lower_case(trim(setting.substr(0, equals)));
  Value value = with_plain_keys(parse_yaml(setting.substr(equals + 1), flag + " " + key));
  set_origin(value, origin);
  override_key(document, key, std::move(value));
}

}  // namespace meshplan
