#include "planner/targets/plan_context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "model/profiles.hpp"
#include "model/training/chunk_ends.hpp"
#include "planner/job/switches.hpp"
#include "planner/targets/lora_modules.hpp"

namespace meshplan {
namespace {

// A Kubernetes name has at most 63 characters, and this leaves about half of them for what is added to it.
constexpr std::size_t kLongestSlug = 30;

template <NamedEnum E>
Word word(E value) {
  return {std::string(name_of(value)), kEnumNames<E>};
}

constexpr auto kTorchDtypes = names("float32", "float16", "bfloat16");

using Values = decltype(TemplateContext::values);

ProfileRegistry presets() { return {model_profiles(), "presets"}; }

std::string hub_id_of(const std::string& name) {
  const std::optional<Profile> preset = presets().find(name);
  return preset ? Fields(preset->document).maybe_string("hub_id").value_or("") : "";
}

// A name that every scheduler takes.
std::string slug(std::string_view name) {
  std::string text = "train-";
  for (const unsigned char c : name.substr(0, kLongestSlug)) {
    if (c < 128 && std::isalnum(c) != 0) {
      text += static_cast<char>(std::tolower(c));
    } else if (!text.ends_with('-')) {
      text += '-';
    }
  }
  if (text.ends_with('-')) text.pop_back();
  return text;
}

Values layout_values(const Workload& workload) {
  const Layout& layout = workload.layout;
  const Count dp = std::max<Count>(1, workload.gpus / layout.gpus_per_replica());
  const Count group = layout.strategy == Strategy::hsdp ? layout.shard_group : dp * layout.cp;
  const Count shards = layout.strategy == Strategy::ddp ? 1 : std::max<Count>(1, group / layout.cp);
  return {{"strategy", word(layout.strategy)},
          {"dp", dp},
          {"dp_shard", shards},
          {"dp_replicate", dp / shards},
          {"shard_group", layout.shard_group},
          {"shard_ranks", group},
          {"tp", layout.tp},
          {"pp", layout.pp},
          {"cp", layout.cp},
          {"ep", layout.ep},
          {"expert_tp", layout.expert_tp},
          {"sequence_parallel", layout.sequence_parallel && layout.tp > 1},
          {"cp_kind", word(layout.cp_kind)},
          {"schedule", word(layout.schedule)},
          {"virtual_stages", layout.virtual_stages},
          {"splits_backward", schedule_of(layout).splits_backward},
          {"has_stage_layers", !workload.stage_layers.empty()},
          {"micro_batch", layout.micro_batch},
          {"accumulation", workload.recipe.global_batch / (dp * layout.micro_batch)},
          {"recompute", word(layout.recompute)},
          {"recompute_layers", layout.recompute_layers.value_or(0)},
          {"offload", word(layout.offload)},
          {"tables", word(layout.tables)}};
}

// transformers runs recurrent layers slowly without these.
std::string recurrent_packages(const Job& job, const Workload& workload) {
  return is_recurrent(workload.model()) && workload.stack.model_kernels
             ? packages_for(SearchedSwitch::model_kernels, job, *workload.framework)
             : "";
}

std::vector<Entry> entries_of(const std::vector<std::string>& names) {
  std::vector<Entry> entries;
  entries.reserve(names.size());
  for (const std::string& name : names) entries.push_back({name, {}});
  return entries;
}

Values adapter_values(const Workload& workload) {
  const Recipe& recipe = workload.recipe;
  const Architecture& model = workload.model();
  std::vector<std::string> targets;
  for (const LoraTarget target : all_of<LoraTarget>()) {
    if (recipe.lora.targets[target]) targets.emplace_back(name_of(target));
  }
  std::vector<std::string> saved;
  for (const SavedModule which : all_of<SavedModule>()) {
    if (recipe.lora.modules_to_save[which]) saved.push_back(saved_module(model.model_type, which));
  }
  const std::vector<std::string> modules = lora_modules(model.model_type, recipe.lora.targets);
  const BaseDtype usual = recipe.method == Method::qlora ? BaseDtype::nf4 : BaseDtype::bf16;
  return {{"lora_rank", recipe.lora.rank},
          {"lora_dropout", Word{fmt::format("{:#}", recipe.lora.dropout)}},
          {"all_linear", recipe.lora.is_all_linear()},
          {"lora_target_list", Word{fmt::format("{}", fmt::join(targets, ","))}},
          {"lora_modules", entries_of(modules)},
          {"lora_module_list", Word{fmt::format("{}", fmt::join(modules, ","))}},
          {"saved_modules", entries_of(saved)},
          {"saved_module_list", Word{fmt::format("{}", fmt::join(saved, ","))}},
          {"base_dtype", word(recipe.base_dtype.value_or(usual))},
          {"quantize_experts", recipe.lora.quantize_experts.value_or(false)}};
}

Values recipe_values(const Job& job, const Workload& workload) {
  const Recipe& recipe = workload.recipe;
  const Stack& stack = workload.stack;
  Job plain = job;
  plain.stack = {};
  const Stack usual = workload_of(plain, workload.framework, workload.layout).stack;
  const Dtype working = working_dtype(recipe.precision);
  const bool trains_fp32 =
      is_mixed(recipe.precision) && recipe.method == Method::full && stack.master != MasterWeights::copy;
  const char* half = working == Dtype::fp16 ? "float16" : "bfloat16";
  const char* dtype = size_of(working) == kFp32 ? "float32" : half;
  return {{"framework", Text{workload.framework->name}},
          {"global_batch", recipe.global_batch},
          {"seq_len", recipe.seq_len},
          {"precision", word(recipe.precision)},
          {"mixed", is_mixed(recipe.precision)},
          {"compute_dtype", Word{dtype, kTorchDtypes}},
          {"weights_dtype", Word{trains_fp32 ? "float32" : dtype, kTorchDtypes}},
          {"reduce_dtype", Word{stack.reduce_dtype == FloatWidth::fp32 ? "float32" : half, kTorchDtypes}},
          {"usual_reduce_dtype", stack.reduce_dtype == usual.reduce_dtype},
          {"overlap", stack.overlap},
          {"optimizer", word(recipe.optimizer)},
          {"method", word(recipe.method)},
          {"task", word(recipe.task)},
          {"reference", word(recipe.reference_or_default())},
          {"engine", word(recipe.rollout.engine.value_or(RolloutEngine::transformers))},
          {"generates", recipe.generates()},
          {"prompt_len", recipe.rollout.prompt_len.value_or(0)},
          {"offloads_for_rollout", stack.offloads_for_rollout},
          {"fsdp_version", stack.fsdp_version},
          {"names_attention", job.stack[&Stack::attention].has_value()},
          {"usual_attention", stack.attention == attention_of(plain, *workload.framework)},
          {"names_batching", job.document.nearest("training.batching").key == "batching"},
          {"counts_tokens", job.length && job.length->unit == LengthUnit::tokens},
          {"completion_len", recipe.rollout.completion_len.value_or(0)},
          {"generations", recipe.generations()},
          {"engine_share", Word{fmt::format("{}", recipe.rollout.gpu_memory_utilization.value_or(0))}},
          {"engine_tp", recipe.rollout.tp.value_or(1)},
          {"engine_sleeps", stack.engine_sleeps},
          {"batching", word(recipe.batching)},
          {"has_lengths", recipe.batches != nullptr},
          {"pad_to", recipe.batching == Batching::max_length ? recipe.seq_len : recipe.pad_to_multiple_of},
          {"masks_padding", stack.masks_padding},
          {"has_kernels", has_kernels_for(workload.model(), *workload.framework)},
          {"lacks_sdpa", workload.model().lacks_sdpa},
          {"attention_mask", stack.attention_mask},
          {"autocast", stack.autocast},
          {"allocator", word(stack.allocator)},
          {"sync_each_batch", stack.sync_each_batch},
          {"reshard_after_forward", stack.reshard_after_forward},
          {"fused_optimizer", stack.optimizer_impl == OptimizerImpl::fused},
          {"recurrent_packages", Word{recurrent_packages(job, workload)}},
          {"offload_activations", stack.offload_activations},
          {"gradient_compression",
           Word{recipe.relaxed.compression > 1 ? fmt::format("{}", recipe.relaxed.compression) : ""}},
          {"local_steps", recipe.relaxed.local_steps},
          {"parameter_servers", recipe.relaxed.parameter_servers},
          {"async_pipeline", recipe.relaxed.async_pipeline},
          {"attention", word(stack.attention)},
          {"fused_kernels", stack.fused_kernels},
          {"fused_loss", stack.fused_loss},
          {"staging", stack.staging},
          {"bucket", stack.bucket}};
}

// The weights are at a hub id, or in the folder of the config.
Values source_values(const Model& model) {
  std::string preset;
  std::string pretrained;
  if (const auto* named = std::get_if<NamedModel>(&model.source)) {
    const std::filesystem::path path = named->name;
    if (path.is_absolute()) {
      if (path.filename() == "config.json") pretrained = path.parent_path().string();
    } else if (presets().find(named->name)) {
      preset = named->name;
      pretrained = hub_id_of(preset);
    } else {
      pretrained = named->name.substr(0, named->name.find('@'));
      preset = preset_of_hub_id(pretrained);
    }
  }
  return {{"preset", Word{preset}},
          {"pretrained", Text{pretrained}},
          {"slug", Word{slug(model.architecture->name)}}};
}

// Whether a few sizes describe it whole: the same pre-norm layer throughout, as in GPT, Llama and Mixtral.
bool is_plain_decoder(const Architecture& model) {
  const auto* attention = model.find<Attention>();
  const auto* embedding = model.find<Embedding>();
  const auto* head = model.find<Head>();
  const auto* experts = model.find<Experts>();
  if (attention == nullptr || embedding == nullptr || head == nullptr || model.kinds.size() != 3)
    return false;
  return attention->causal && !attention->latent && attention->norms == Norms::input && !attention->gated &&
         !attention->sinks && !attention->softcap && !attention->chunked && !embedding->width &&
         attention->qk_norm <= QkNorm::each_head && (attention->rope_theta || embedding->positions > 0) &&
         head->kind == HeadKind::lm && (experts == nullptr || !experts->latent);
}

template <class P>
P part_of(const Architecture& model) {
  const P* part = model.find<P>();
  return part != nullptr ? *part : P{};
}

bool is_causal_lm(const Architecture& model) {
  return model.is_transformer() && model.splits.causal && model.splits.chain &&
         part_of<Head>(model).kind == HeadKind::lm;
}

Values model_values(const Workload& workload) {
  const Architecture& model = workload.model();
  const auto attention = part_of<Attention>(model);
  const auto embedding = part_of<Embedding>(model);
  const auto experts = part_of<Experts>(model);
  const Mlp mlp = experts.count > 0 ? experts.expert : part_of<Mlp>(model);
  return {{"plain_decoder", is_plain_decoder(model)},
          {"layers", model.layers()},
          {"hidden", model.hidden},
          {"heads", attention.heads},
          {"kv_heads", attention.kv_heads},
          {"head_dim", attention.head_dim},
          {"window", attention.window.value_or(0)},
          {"any_window", model.splits.window.value_or(0)},
          {"rope_theta", static_cast<Count>(std::llround(attention.rope_theta.value_or(0)))},
          {"qk_norm", attention.qk_norm != QkNorm::none},
          {"qkv_bias", attention.qkv_bias},
          {"bias", mlp.bias},
          {"dropout", attention.dropout},
          {"ffn", mlp.width},
          {"mlp", word(mlp.kind)},
          {"norm", word(model.norm.kind)},
          {"norm_epsilon", Word{fmt::format("{}", model.norm.epsilon)}},
          {"vocab", embedding.vocab},
          {"positions", std::max(workload.recipe.seq_len, model.max_positions.value_or(0))},
          {"tied", embedding.tied},
          {"experts", experts.count},
          {"experts_per_token", experts.per_token},
          {"shared_ffn", experts.shared_width}};
}

Values cluster_values(const Cluster& cluster) {
  const Node& node = cluster.node;
  const Count used = cluster.gpus_in_use_per_node();
  return {{"gpus", cluster.gpus},
          {"nodes", cluster.nodes()},
          {"gpus_per_node", used},
          {"whole_nodes", used == node.gpus},
          {"vcpus", std::max(used, node.vcpus * used / node.gpus)},
          {"cpu", node.gpu.is_cpu},
          {"own_software", Word{node.gpu.needs_own_software() ? node.gpu.frameworks.front() : ""}},
          {"devices_per_chip", node.gpu.devices},
          {"slices", slices_of(cluster)},
          {"has_flash_attn", node.gpu.generation.attention_efficiency[AttentionKind::flash2].has_value()},
          {"gpu", Text{node.gpu.name}},
          {"node", Text{node.name}},
          {"provider", Text{node.provider}},
          {"network", word(node.network.kind)},
          {"network_gbps", static_cast<Count>(std::llround(node.network.rate / kGbitPerSecond))}};
}

}  // namespace

TemplateContext layout_context(const Job& job, const Scenario& scenario) {
  TemplateContext context{{{"spot", job.spot},
                           {"causal_lm", is_causal_lm(*job.model.architecture)},
                           {"preset", Word()},
                           {"pretrained", Text()}}};
  context.values.merge(layout_values(scenario.workload));
  context.values.merge(recipe_values(job, scenario.workload));
  context.values.merge(adapter_values(scenario.workload));
  context.values.merge(model_values(scenario.workload));
  context.values.merge(cluster_values(*scenario.cluster));
  return context;
}

TemplateContext plan_context(const Job& job, const Scenario& scenario) {
  TemplateContext context = layout_context(job, scenario);
  context.add(source_values(job.model));
  const std::vector<Count> layers =
      scenario.workload.layout.pp > 1 ? layers_of_chunks(scenario.workload) : std::vector<Count>();
  const Layout& layout = scenario.workload.layout;
  const double devices = real(layout.tp * layout.cp * scenario.cluster->node.gpu.devices);
  context.add({{"per_device_batch", Word{fmt::format("{:#}", real(layout.micro_batch) / devices)}},
               {"stage_layer_list", Word{fmt::format("{}", fmt::join(layers, ","))}},
               {"stage_layout", Word{fmt::format("Et*{}L", fmt::join(layers, "|t*"))}}});
  context.values["teacher"] = job.teacher ? source_values(*job.teacher).at("pretrained") : Text();
  return context;
}

std::string preset_of_hub_id(std::string_view id) {
  for (const std::string& name : preset_names()) {
    if (!id.empty() && fold(hub_id_of(name)) == fold(id)) return name;
  }
  return "";
}

}  // namespace meshplan
