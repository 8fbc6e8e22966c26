#include "planner/job/job_keys.hpp"

#include <algorithm>
#include <deque>

#include "base/messages/data.hpp"
#include "base/messages/job.hpp"
#include "base/messages/model.hpp"
#include "base/messages/tasks.hpp"
#include "model/arch/limits.hpp"
#include "planner/job/cluster_section.hpp"
#include "planner/job/data_keys.hpp"
#include "planner/job/model_section.hpp"
#include "planner/job/task_keys.hpp"
#include "planner/job/training_section.hpp"

namespace meshplan {
namespace {

// Like the other limits, these are far above any real job.
constexpr Range kLoraRankRange{1, 1 << 14};
constexpr Range kHoursRange{1, 1e15};

template <auto list>
std::vector<std::string> of(const Catalogue& catalogue) {
  if constexpr (std::is_member_function_pointer_v<decltype(list)>) {
    return (catalogue.*list)();
  } else {
    return list();
  }
}

std::vector<std::string> model_kinds(const Catalogue& /*catalogue*/) {
  return {"decoder", "encoder", "mlp", "dlrm", "two-tower", "resnet", "retinanet"};
}

void read_restart(const Fields& run, Job& job) {
  if (!run.has("restart") && job.cluster)
    job.run.restart = job.cluster->node.restart.value_or(job.run.restart);
}

bool always(const Job& /*job*/) { return true; }
bool has_sequence(const Job& job) { return job.model.architecture->sample == SampleKind::sequence; }
bool has_attention(const Job& job) { return job.model.architecture->is_transformer(); }
bool has_tower(const Job& job) { return job.model.architecture->has_tower(); }
bool has_audio_tower(const Job& job) { return job.model.architecture->has_audio_tower(); }
bool has_tables(const Job& job) { return job.model.architecture->find<Tables>() != nullptr; }
bool has_adapters(const Job& job) { return job.recipe.method != Method::full; }
bool is_hsdp(const Job& job) { return job.layout.strategy == Strategy::hsdp; }
bool is_batched(const Job& job) { return job.recipe.batches || job.recipe.batching != Batching::padded; }
bool has_lengths(const Job& job) { return job.recipe.batches != nullptr; }
bool evaluates(const Job& job) { return job.recipe.evaluation.samples > 0; }
bool is_spot(const Job& job) { return job.spot; }

// A switch needs no entry here. Without one it has no field in the app, and is written only if it was given.
KeyOptions switch_options(std::string_view name) {
  if (name == "attention") return {.label = &msg::label_attention, .is_written = has_attention};
  if (name == "fused_loss") return {.label = &msg::label_fused_loss, .is_written = has_attention};
  if (name == "fused_kernels") return {.label = &msg::label_fused_kernels, .is_written = always};
  if (name == "overlap") return {.label = &msg::label_overlap, .is_written = always};
  if (name == "masks_padding") return {.is_written = has_lengths};
  if (name == "eval_batch") return {.is_written = evaluates};
  if (name == "reduce_dtype") return {.is_written = always};
  return {.needs_support = name != "loading" && name != "routing" && name != "loader_workers"};
}

// clang-format off
namespace table {

using namespace key_rows;
using enum JobKey::Type;

// This marks where the switches of the stack go that a section has.
constexpr JobKey switches_of(std::string_view section) { return {{}, section}; }

// The rows are constants, which take far less time to compile than code that builds them.
constexpr auto kRows = std::to_array<JobKey>({
    // The readers in model/readers/ know the keys under `model`.
    key("model", msg::help_model, text,
        {.label = &msg::label_model,
         .flag = {"--model", 1, "A preset, a hub id, or the path of a config.json or of its folder"},
         .choices = of<preset_names>, .names_file = true, .read = read_model_key, .write = write_model}),
    key("model.config", msg::help_model_config, text, {.choices = of<preset_names>, .names_file = true}),
    key("model.assume", msg::help_model_assume, text,
        {.flag = {"--assume", 2, "Read a config of an unknown family as this model_type, such as llama"}}),
    key("model.labels", msg::help_model_labels, number),
    key("model.name", msg::help_model_name, text),
    key("model.kind", msg::help_model_kind, choice, {.choices = model_kinds}),
    key("model.layers", msg::help_model_layers, number, {.label = &msg::label_model_layers}),
    key("model.hidden", msg::help_model_hidden, number, {.label = &msg::label_model_hidden}),
    key("model.heads", msg::help_model_heads, number, {.label = &msg::label_model_heads}),
    key("model.kv_heads", msg::help_model_kv_heads, number, {.label = &msg::label_model_kv_heads}),
    key("model.head_dim", msg::help_model_head_dim, number),
    key("model.ffn", msg::help_model_ffn, number, {.label = &msg::label_model_ffn}),
    key("model.vocab", msg::help_model_vocab, number, {.label = &msg::label_model_vocab}),
    key("model.mlp", msg::help_model_mlp, choice,
        {.label = &msg::label_model_mlp, .choices = spellings<MlpKind>}),
    key("model.norm", msg::help_model_norm, choice, {.choices = spellings<NormKind>}),
    key("model.positions", msg::help_model_positions, choice, {.choices = spellings<Positions>}),
    key("model.max_positions", msg::help_model_max_positions, number),
    key("model.sliding_window", msg::help_model_sliding_window, number),
    key("model.tied_embeddings", msg::help_model_tied_embeddings, flag,
        {.label = &msg::label_model_tied_embeddings}),
    key("model.bias", msg::help_model_bias, flag),
    key("model.dropout", msg::help_model_dropout, flag),
    key("model.qk_norm", msg::help_model_qk_norm, flag),
    key("model.joint_qkv", msg::help_model_joint_qkv, flag),
    key("model.parallel_residual", msg::help_model_parallel_residual, flag),
    key("model.head", msg::help_model_head, choice, {.choices = spellings<HeadKind>}),
    key("model.experts", msg::help_model_experts, number, {.label = &msg::label_model_experts}),
    key("model.experts_per_token", msg::help_model_experts_per_token, number,
        {.label = &msg::label_model_experts_per_token}),
    key("model.expert_ffn", msg::help_model_expert_ffn, number),
    key("model.shared_expert_ffn", msg::help_model_shared_expert_ffn, number),
    key("model.dense_layers", msg::help_model_dense_layers, number),
    key("model.widths", msg::help_model_widths, list),
    key("model.tables", msg::help_model_tables, number),
    key("model.rows", msg::help_model_rows, list),
    key("model.dim", msg::help_model_dim, number),
    key("model.lookups", msg::help_model_lookups, list),
    key("model.bottom", msg::help_model_bottom, list),
    key("model.top", msg::help_model_top, list),
    key("model.stages", msg::help_model_stages, list),
    key("model.classes", msg::help_model_classes, number),
    key("model.image_size", msg::help_image_size, any),
    key("model.tower", msg::help_model_tower, list),

    section_key("training", read_recipe_defaults),
    key("training.framework", msg::help_framework, text,
        {.label = &msg::label_framework, .flag = {"--framework", 10, "A name from `list frameworks`"},
         .choices = of<framework_names>, .read = read_framework_key, .write = write_framework}),
    key<&Recipe::task>("training.task", msg::help_task,
        {.label = &msg::label_task, .flag = {"--task", 10, "pretrain, sft, dpo, reward, distill or grpo"},
         .omits_default = true}),
    key<&Recipe::reference>("training.reference", msg::help_reference, {.label = &msg::label_reference}),
    key("training.teacher", msg::help_teacher, any,
        {.label = &msg::label_teacher, .choices = of<preset_names>, .names_file = true, .read = read_teacher,
         .write = write_teacher}),
    key<&Recipe::seq_len>("training.seq_len", msg::help_seq_len,
        {.label = &msg::label_seq_len, .flag = {"--seq-len", 7}, .range = kSequenceRange,
         .is_written = has_sequence}),
    key<&Recipe::images>("training.images", msg::help_images,
        {.label = &msg::label_images, .range = kImagesRange, .is_written = has_tower}),
    key<&Recipe::audio_seconds>("training.audio_seconds", msg::help_audio_seconds,
        {.label = &msg::label_audio_seconds, .range = kAudioSecondsRange, .is_written = has_audio_tower}),
    key<&Recipe::freeze_vision>("training.freeze_vision", msg::help_freeze_vision, {.is_written = has_tower}),
    key("training.image_size", msg::help_image_size, any,
        {.label = &msg::label_image_size, .read = read_images, .write = write_image_size}),
    key("training.lengths", msg::help_lengths, any,
        {.label = &msg::label_lengths,
         .flag = {"--lengths", 7, "A data file, or the samples' tokens, such as '{mean: 500, std: 300}'"},
         .names_file = true, .read = read_lengths, .write = write_lengths}),
    key("training.tokenizer", msg::help_tokenizer, text, {.label = &msg::label_tokenizer, .names_file = true}),
    key<&Rollout::prompt_len>("training.rollout.prompt_len", msg::help_rollout_prompt_len,
        {.label = &msg::label_rollout_prompt_len, .range = kSequenceRange}),
    key<&Rollout::completion_len>("training.rollout.completion_len", msg::help_rollout_completion_len,
        {.label = &msg::label_rollout_completion_len, .range = kSequenceRange}),
    key<&Rollout::mean_completion_len>("training.rollout.mean_completion_len",
        msg::help_rollout_mean_completion_len,
        {.label = &msg::label_rollout_mean_completion_len, .range = kSequenceRange}),
    key<&Rollout::generations>("training.rollout.generations", msg::help_rollout_generations,
        {.label = &msg::label_rollout_generations, .range = kBatchRange}),
    key<&Rollout::engine>("training.rollout.engine", msg::help_rollout_engine,
        {.label = &msg::label_rollout_engine}),
    key<&Rollout::gpu_memory_utilization>("training.rollout.gpu_memory_utilization",
        msg::help_rollout_gpu_memory_utilization,
        {.label = &msg::label_rollout_gpu_memory_utilization, .range = kShare}),
    key<&Rollout::tp>("training.rollout.tp", msg::help_rollout_tp,
        {.label = &msg::label_rollout_tp, .range = kHeadRange}),
    key<&Rollout::gpus>("training.rollout.gpus", msg::help_rollout_gpus,
        {.label = &msg::label_rollout_gpus, .range = kGpuRange, .read = read_rollout_lengths}),
    key<&Recipe::pad_to_multiple_of>("training.pad_to_multiple_of", msg::help_pad_to_multiple_of,
        {.range = kSequenceRange, .needs_support = true, .omits_default = true}),
    key<&Recipe::batching>("training.batching", msg::help_batching,
        {.label = &msg::label_batching, .needs_support = true, .is_written = is_batched,
         .read = read_batching}),
    key("training.global_batch", msg::help_global_batch, any,
        {.label = &msg::label_global_batch,
         .flag = {"--global-batch", 8, "Sequences an optimizer step, or tokens, such as '4M tokens'"},
         .read = read_global_batch, .write = write_global_batch}),
    key("training.tokens", msg::help_tokens, number,
        {.label = &msg::label_tokens, .flag = {"--tokens", 9}, .replaces = {"samples", "epochs", "steps"},
         .read = read_length, .write = write_length}),
    key("training.samples", msg::help_samples, number,
        {.label = &msg::label_samples, .flag = {"--samples", 9}, .replaces = {"tokens", "steps"}}),
    key("training.epochs", msg::help_epochs, number, {.label = &msg::label_epochs, .flag = {"--epochs", 9}}),
    key("training.steps", msg::help_steps, number,
        {.label = &msg::label_steps, .replaces = {"samples", "epochs", "tokens"}}),
    key<&Evaluation::samples>("training.eval_samples", msg::help_eval_samples,
        {.label = &msg::label_eval_samples, .range = {0, 1e12}, .omits_default = true, .read = read_evaluation}),
    key<&Evaluation::every>("training.eval_every", msg::help_eval_every,
        {.label = &msg::label_eval_every, .range = {1, 1e12}}),
    key<&Recipe::precision>("training.precision", msg::help_precision, {.label = &msg::label_precision}),
    key<&Recipe::optimizer>("training.optimizer", msg::help_optimizer, {.label = &msg::label_optimizer}),
    key<&Recipe::method>("training.method", msg::help_method,
        {.label = &msg::label_method, .flag = {"--method", 10, "full, lora or qlora"}}),
    key<&Lora::rank>("training.lora.rank", msg::help_lora_rank,
        {.label = &msg::label_lora_rank, .range = kLoraRankRange, .is_written = has_adapters}),
    key<&Lora::targets>("training.lora.targets", msg::help_lora_targets,
        {.label = &msg::label_lora_targets, .default_word = "all-linear", .is_written = has_adapters}),
    key<&Lora::dropout>("training.lora.dropout", msg::help_lora_dropout,
        {.range = {0, 1}, .needs_support = true, .omits_default = true}),
    key<&Lora::modules_to_save>("training.lora.modules_to_save", msg::help_lora_modules_to_save,
        {.needs_support = true, .omits_default = true}),
    key<&Lora::experts>("training.lora.experts", msg::help_lora_experts, {.needs_support = true}),
    key<&Lora::quantize_experts>("training.lora.quantize_experts", msg::help_lora_quantize_experts,
        {.needs_support = true}),
    key<&Recipe::base_dtype>("training.base_dtype", msg::help_base_dtype,
        {.label = &msg::label_base_dtype, .needs_support = true}),
    switches_of("training"),
    key<&Relaxations::compression>("training.gradient_compression", msg::help_gradient_compression,
        {.range = {1, 1e5}, .omits_default = true}),
    key<&Relaxations::local_steps>("training.local_steps", msg::help_local_steps,
        {.range = {1, 1e6}, .omits_default = true}),
    key<&Relaxations::parameter_servers>("training.parameter_servers", msg::help_parameter_servers,
        {.range = or_zero(kGpuRange), .omits_default = true}),
    key<&Relaxations::async_pipeline>("training.async_pipeline", msg::help_async_pipeline,
        {.omits_default = true}),

    switches_of("stack"),

    section_key("cluster", read_cluster, write_cluster),
    key("cluster.node", msg::help_cluster_node, list,
        {.label = &msg::label_cluster_node,
         .flag = {"--node", 3, "A name from `list nodes`, a profile's path, or local"},
         .choices = of<&Catalogue::node_names>, .names_file = true,
         .replaces = {"providers", "gpu_types", "gpu", "gpus_per_node"}}),
    key("cluster.nodes", msg::help_cluster_nodes, list,
        {.label = &msg::label_cluster_nodes, .flag = {"--nodes", 4, "How many nodes, or a range such as 1-8"},
         .replaces = {"max_nodes", "gpus"}}),
    key("cluster.gpus", msg::help_cluster_gpus, any,
        {.label = &msg::label_cluster_gpus, .flag = {"--gpus", 6, "Instead of --nodes: how many GPUs"},
         .replaces = {"max_nodes", "nodes"}}),
    key("cluster.gpu", msg::help_cluster_gpu, text,
        {.label = &msg::label_cluster_gpu,
         .flag = {"--gpu", 5, "Instead of --node: a name from `list gpus`, or a profile's path"},
         .choices = of<&Catalogue::gpu_names>, .names_file = true, .replaces = {"node"}}),
    key("cluster.gpus_per_node", msg::help_cluster_gpus_per_node, number),
    key("cluster.slices", msg::help_cluster_slices, number),
    key("cluster.network.kind", msg::help_cluster_network_kind, choice,
        {.label = &msg::label_cluster_network_kind, .choices = spellings<NetworkKind>}),
    key("cluster.network.gbps_per_node", msg::help_cluster_network_gbps_per_node, number,
        {.label = &msg::label_cluster_network_gbps_per_node}),
    key("cluster.network.measured_all_reduce_gb_s",
        msg::help_cluster_network_measured_all_reduce_gb_s, number),
    key("cluster.network.nics", msg::help_cluster_network_nics, number),
    key("cluster.network.gpudirect", msg::help_cluster_network_gpudirect, flag),
    key("cluster.network.latency_us", msg::help_cluster_network_latency_us, number),
    key("cluster.intra_node.kind", msg::help_cluster_intra_node_kind, choice,
        {.choices = spellings<IntraNodeKind>}),
    key("cluster.intra_node.gb_s", msg::help_cluster_intra_node_gb_s, number),
    key("cluster.intra_node.island", msg::help_cluster_intra_node_island, number),
    key("cluster.intra_node.p2p", msg::help_cluster_intra_node_p2p, flag),
    key("cluster.gpu_memory_gib", msg::help_cluster_gpu_memory_gib, number),
    key("cluster.power_limit_w", msg::help_cluster_power_limit_w, number),
    key("cluster.host_memory_gib", msg::help_cluster_host_memory_gib, number,
        {.label = &msg::label_cluster_host_memory_gib}),
    key("cluster.vcpus", msg::help_cluster_vcpus, number),
    key("cluster.usd_per_node_hour", msg::help_cluster_usd_per_node_hour, number,
        {.label = &msg::label_cluster_usd_per_node_hour}),
    key<&Job::spot>("cluster.spot", msg::help_cluster_spot,
        {.label = &msg::label_cluster_spot, .flag = {"--spot", 19}}),
    key("cluster.prices", msg::help_cluster_prices, any,
        {.flag = {"--prices", 17, "Your own: a CSV file, or NODE=USD,... for an hour"}, .names_file = true,
         .replaces = {"usd_per_node_hour"}}),
    key("cluster.providers", msg::help_cluster_providers, list,
        {.label = &msg::label_cluster_providers,
         .flag = {"--providers", 14, "Search only these, such as aws,gcp"}}),
    key("cluster.gpu_types", msg::help_cluster_gpu_types, list,
        {.label = &msg::label_cluster_gpu_types,
         .flag = {"--gpu-types", 15, "Search only nodes with these, such as a10g,a100,h100"}}),
    key("cluster.max_nodes", msg::help_cluster_max_nodes, number,
        {.label = &msg::label_cluster_max_nodes,
         .flag = {"--max-nodes", 16, "The most nodes to search; 64 by default"},
         .replaces = {"nodes", "gpus"}}),

    key<&LayoutChoices::strategy, &Layout::strategy>("layout.strategy", msg::help_strategy,
        {.label = &msg::label_strategy}),
    key<&LayoutChoices::shard_group, &Layout::shard_group>("layout.shard_group", msg::help_shard_group,
        {.label = &msg::label_shard_group, .range = kGpuRange, .is_written = is_hsdp}),
    key<&LayoutChoices::tp, &Layout::tp>("layout.tp", msg::help_tp,
        {.label = &msg::label_tp, .range = kHeadRange}),
    key<&LayoutChoices::pp, &Layout::pp>("layout.pp", msg::help_pp,
        {.label = &msg::label_pp, .range = kHeadRange}),
    key<&LayoutChoices::cp, &Layout::cp>("layout.cp", msg::help_cp,
        {.label = &msg::label_cp, .range = kHeadRange}),
    key<&LayoutChoices::ep, &Layout::ep>("layout.ep", msg::help_ep,
        {.label = &msg::label_ep, .range = kExpertRange}),
    key<&LayoutChoices::expert_tp, &Layout::expert_tp>("layout.expert_tp", msg::help_expert_tp,
        {.label = &msg::label_expert_tp, .range = kHeadRange}),
    key<&LayoutChoices::sequence_parallel, &Layout::sequence_parallel>("layout.sequence_parallel",
        msg::help_sequence_parallel, {.label = &msg::label_sequence_parallel}),
    key<&LayoutChoices::cp_kind, &Layout::cp_kind>("layout.cp_kind", msg::help_cp_kind,
        {.label = &msg::label_cp_kind}),
    key<&LayoutChoices::schedule, &Layout::schedule>("layout.schedule", msg::help_schedule,
        {.label = &msg::label_schedule}),
    key<&LayoutChoices::virtual_stages, &Layout::virtual_stages>("layout.virtual_stages",
        msg::help_virtual_stages, {.label = &msg::label_virtual_stages, .range = kLayerRange}),
    key("layout.stage_layers", msg::help_stage_layers, list,
        {.needs_support = true, .read = read_stage_layers, .write = write_stage_layers}),
    key<&LayoutChoices::micro_batch, &Layout::micro_batch>("layout.micro_batch", msg::help_micro_batch,
        {.label = &msg::label_micro_batch, .range = kBatchRange}),
    key<&LayoutChoices::recompute, &Layout::recompute>("layout.recompute", msg::help_recompute,
        {.label = &msg::label_recompute}),
    key<&LayoutChoices::recompute_layers, &Layout::recompute_layers>("layout.recompute_layers",
        msg::help_recompute_layers, {.range = or_zero(kLayerRange), .needs_support = true}),
    key<&LayoutChoices::offload, &Layout::offload>("layout.offload", msg::help_offload,
        {.label = &msg::label_offload}),
    switches_of("layout"),
    key<&LayoutChoices::tables, &Layout::tables>("layout.tables", msg::help_tables,
        {.label = &msg::label_tables, .is_written = has_tables}),

    key<&Goal::minimize>("goal.minimize", msg::help_minimize,
        {.label = &msg::label_minimize, .flag = {"--minimize", 13, "time or cost"}}),
    key<&Goal::deadline>("goal.deadline", msg::help_deadline,
        {.label = &msg::label_deadline, .flag = {"--deadline", 11}}),
    key<&Goal::budget>("goal.budget_usd", msg::help_budget_usd,
        {.label = &msg::label_budget_usd, .flag = {"--budget", 12, "What it may cost, in dollars"},
         .range = kPositive}),

    key<&RunSettings::checkpoint>("run.checkpoint", msg::help_checkpoint),
    key<&RunSettings::checkpoint_interval>("run.checkpoint_interval", msg::help_checkpoint_interval,
        {.default_word = "best"}),
    key<&RunSettings::storage_rate>("run.storage_gb_s", msg::help_storage_gb_s,
        {.range = kRateRange, .unit = kGBPerSecond.value()}),
    key<&RunSettings::startup>("run.startup", msg::help_startup),
    key<&RunSettings::restart>("run.restart", msg::help_restart, {.read = read_restart}),
    key<&RunSettings::gpu_hours_per_failure>("run.gpu_hours_per_failure", msg::help_gpu_hours_per_failure,
        {.range = kHoursRange}),
    key<&RunSettings::node_hours_per_interruption>("run.node_hours_per_interruption",
        msg::help_node_hours_per_interruption, {.range = kHoursRange, .is_written = is_spot}),
    key<&RunSettings::loader_samples_per_second>("run.loader_samples_per_second",
        msg::help_loader_samples_per_second, {.range = kPositive}),
    key<&RunSettings::data_rate>("run.data_gb_s", msg::help_data_gb_s,
        {.range = kPositive, .unit = kGBPerSecond.value()}),
    key<&RunSettings::sample_bytes>("run.sample_bytes", msg::help_sample_bytes, {.range = {1, 1e15}}),

    key<&Job::trials>("trials", msg::help_trials,
        {.label = &msg::label_trials, .flag = {"--trials", 18}, .range = {1, 1e6}, .omits_default = true}),
});

}  // namespace table
// clang-format on

std::vector<JobKey> with_switches() {
  static std::deque<std::string> paths;  // A row does not own its path.
  std::vector<JobKey> keys;
  for (const JobKey& row : table::kRows) {
    if (row.help != nullptr || row.type == JobKey::Type::section) {
      keys.push_back(row);
      continue;
    }
    for (JobKey& each : key_rows::switch_keys(row.path, switch_options)) {
      each.path = paths.emplace_back(row.path).append(".").append(each.path);
      keys.push_back(each);
    }
  }
  return keys;
}

}  // namespace

const std::vector<JobKey>& job_keys() {
  static const std::vector<JobKey> kKeys = with_switches();
  return kKeys;
}

const JobKey* find_job_key(std::string_view path) {
  const auto found = std::ranges::find(job_keys(), path, &JobKey::path);
  return found == job_keys().end() ? nullptr : &*found;
}

std::string variable_of(const JobKey& key) {
  std::string name(key.path.substr(key.path.find('.') + 1));
  std::ranges::transform(name, name.begin(),
                         [](unsigned char c) { return c == '.' ? '_' : std::toupper(c); });
  return "MESHPLAN_" + name;
}

std::vector<std::string_view> keys_under(const std::string& section) {
  const std::string prefix = section.empty() ? "" : section + ".";
  std::vector<std::string_view> children;
  for (const JobKey& each : job_keys()) {
    if (!each.path.starts_with(prefix)) continue;
    const std::string_view rest = each.path.substr(prefix.size());
    const std::string_view name = rest.substr(0, rest.find('.'));
    if (std::ranges::count(children, name) == 0) children.push_back(name);
  }
  return children;
}

std::vector<const JobKey*> keys_with_flags() {
  std::vector<const JobKey*> keys;
  for (const JobKey& each : job_keys()) {
    if (!each.flag.name.empty()) keys.push_back(&each);
  }
  std::ranges::stable_sort(keys, {}, [](const JobKey* each) { return each->flag.position; });
  return keys;
}

}  // namespace meshplan
