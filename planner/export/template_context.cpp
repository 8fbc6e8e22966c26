#include "planner/export/template_context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "base/text.hpp"
#include "model/profiles.hpp"
#include "planner/forecast/explain.hpp"

namespace meshplan {
namespace {

// A scheduler's time limit: the slow end of the forecast with as much again to spare, and time to load and
// save.
constexpr double kTimeMargin = 2;
constexpr Seconds kStartAndSave = 30 * kMinute;

// Short enough for a Kubernetes name with its suffixes.
constexpr std::size_t kLongestSlug = 30;

template <NamedEnum E>
Word word(E value) {
  return {std::string(name_of(value)), kEnumNames<E>};
}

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

TemplateContext layout_facts(const Workload& workload) {
  const Layout& layout = workload.layout;
  const Count dp = std::max<Count>(1, workload.gpus / layout.gpus_per_replica());
  const Count accumulation = workload.recipe.global_batch / (dp * layout.micro_batch);
  const Count group = layout.strategy == Strategy::hsdp ? layout.shard_group : dp * layout.cp;
  const Count shards = layout.strategy == Strategy::ddp ? 1 : std::max<Count>(1, group / layout.cp);
  const bool zero = layout.strategy >= Strategy::zero1 && layout.strategy <= Strategy::zero3;
  return {{"strategy", word(layout.strategy)},
          {"zero_stage", zero ? static_cast<Count>(layout.strategy) : Count{0}},
          {"fsdp", layout.strategy >= Strategy::fsdp},
          {"dp", dp},
          {"dp_shard", shards},
          {"dp_replicate", dp / shards},
          {"shard_group", layout.shard_group},
          {"shards_cut_context", group % layout.cp != 0},
          {"tp", layout.tp},
          {"pp", layout.pp},
          {"cp", layout.cp},
          {"twice_cp", 2 * layout.cp},
          {"ep", layout.ep},
          {"expert_tp", layout.expert_tp},
          {"sequence_parallel", layout.sequence_parallel && layout.tp > 1},
          {"cp_kind", word(layout.cp_kind)},
          {"schedule", word(layout.schedule)},
          {"virtual_stages", layout.virtual_stages},
          {"micro_batch", layout.micro_batch},
          {"accumulation", accumulation},
          {"rank_batch", accumulation * layout.micro_batch},
          {"fills_pipeline", accumulation >= layout.pp},
          {"recompute", word(layout.recompute)},
          {"offload", word(layout.offload)},
          {"tables", word(layout.tables)}};
}

TemplateContext recipe_facts(const Job& job, const Workload& workload) {
  const Recipe& recipe = workload.recipe;
  const Stack& stack = workload.stack;
  Job plain = job;
  plain.stack = {};
  const Stack usual = scenario_of(plain, workload.framework, workload.layout).workload.stack;
  const Dtype working = working_dtype(recipe.precision);
  const bool trains_fp32 =
      is_mixed(recipe.precision) && recipe.method == Method::full && stack.master != MasterWeights::copy;
  std::vector<std::string> targets;
  for (const LoraTarget target : all_of<LoraTarget>()) {
    if (recipe.lora.targets[target]) targets.emplace_back(name_of(target));
  }
  std::vector<Entry> modules;
  modules.reserve(targets.size());
  for (const std::string& target : targets) modules.push_back({target + "_proj", {}});
  const char* half = working == Dtype::fp16 ? "float16" : "bfloat16";
  const char* dtype = size_of(working) == kFp32 ? "float32" : half;
  return {{"framework", Text{workload.framework->name}},
          {"global_batch", recipe.global_batch},
          {"seq_len", recipe.seq_len},
          {"precision", word(recipe.precision)},
          {"mixed", is_mixed(recipe.precision)},
          {"compute_dtype", Word{dtype}},
          {"weights_dtype", Word{trains_fp32 ? "float32" : dtype}},
          {"reduce_dtype", Word{stack.reduce_dtype == ReduceDtype::fp32 ? "float32" : half}},
          {"usual_reduce_dtype", stack.reduce_dtype == usual.reduce_dtype},
          {"overlap", stack.overlap},
          {"optimizer", word(recipe.optimizer)},
          {"method", word(recipe.method)},
          {"lora_rank", recipe.lora.rank},
          {"lora_alpha", 2 * recipe.lora.rank},
          {"all_linear", recipe.lora.is_all_linear()},
          {"lora_targets", Word{fmt::format("{}", fmt::join(targets, ","))}},
          {"lora_modules", modules},
          {"attention", word(stack.attention)},
          {"fused_kernels", stack.fused_kernels},
          {"fused_loss", stack.fused_loss},
          {"bucket", stack.bucket}};
}

// Where the weights are: a hub id, or the folder of the config.
TemplateContext source_facts(const Model& model) {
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

TemplateContext model_facts(const Workload& workload) {
  const Architecture& model = workload.model();
  const auto attention = part_of<Attention>(model);
  const auto embedding = part_of<Embedding>(model);
  const auto experts = part_of<Experts>(model);
  const Mlp mlp = experts.count > 0 ? experts.expert : part_of<Mlp>(model);
  const Count chunks = workload.layout.chunks();
  const Count layers = model.layers();
  return {{"causal_lm", model.is_transformer() && model.splits.causal && model.splits.chain &&
                            part_of<Head>(model).kind == HeadKind::lm},
          {"plain_decoder", is_plain_decoder(model)},
          {"layers", layers},
          {"layers_divide", layers % chunks == 0},
          {"chunk_layers", ceil_div(layers, chunks)},
          {"chunk_slots", ceil_div(layers + 2, chunks)},
          {"hidden", model.hidden},
          {"hidden_squared", model.hidden * model.hidden},
          {"ten_hidden", 10 * model.hidden},
          {"heads", attention.heads},
          {"kv_heads", attention.kv_heads},
          {"head_dim", attention.head_dim},
          {"window", attention.window.value_or(0)},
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

TemplateContext cluster_facts(const Cluster& cluster) {
  const Node& node = cluster.node;
  const Count used = cluster.gpus_in_use_per_node();
  return {{"gpus", cluster.gpus},
          {"nodes", cluster.nodes()},
          {"gpus_per_node", used},
          {"whole_nodes", used == node.gpus},
          {"vcpus", std::max(used, node.vcpus * used / node.gpus)},
          {"cpu", node.gpu.is_cpu},
          {"gpu", Text{node.gpu.name}},
          {"node", Text{node.name}},
          {"provider", Text{node.provider}},
          {"network", word(node.network.kind)},
          {"network_gbps", static_cast<Count>(std::llround(node.network.rate / kGbitPerSecond))}};
}

const Fact& fact_of(const TemplateContext& facts, std::string_view name) {
  const auto found = facts.find(name);
  if (found == facts.end())
    throw std::logic_error(fmt::format("a target asks for '{}', which is no fact", name));
  return found->second;
}

bool is_one_of(const TemplateContext& facts, std::string_view name, const std::vector<std::string>& words) {
  const auto* known = std::get_if<Word>(&fact_of(facts, name));
  for (const std::string& each : words) {
    if (known != nullptr && !known->choices.empty() && std::ranges::count(known->choices, each) == 0)
      throw std::logic_error(fmt::format("a target asks whether {} is '{}', which it never is", name, each));
  }
  return std::ranges::count(words, spelling(facts, name)) > 0;
}

bool is_true(const TemplateContext& facts, std::string_view term) {
  const std::size_t sign = term.find_first_of("=>");
  const std::string_view name = term.substr(0, sign);
  if (sign != std::string_view::npos) {
    const std::string rest(term.substr(sign + 1));
    return term[sign] == '>' ? std::get<Count>(fact_of(facts, name)) > std::stoll(rest)
                             : is_one_of(facts, name, split(rest, ','));
  }
  return std::visit(Overloaded{[](bool flag) { return flag; }, [](Count count) { return count != 0; },
                               [](const std::vector<Entry>& list) { return !list.empty(); },
                               [](const auto& single) { return !single.text.empty(); }},
                    fact_of(facts, name));
}

}  // namespace

TemplateContext facts_of(const Job& job, const Scenario& scenario) {
  TemplateContext facts = layout_facts(scenario.workload);
  facts.merge(recipe_facts(job, scenario.workload));
  facts.merge(source_facts(job.model));
  facts.merge(model_facts(scenario.workload));
  facts.merge(cluster_facts(*scenario.cluster));
  facts["spot"] = job.spot;
  return facts;
}

void add_totals(TemplateContext& facts, const Forecast& forecast) {
  const Prediction& prediction = forecast.prediction;
  const double steps = forecast.run ? std::ceil(forecast.run->steps) : 0;
  const Seconds limit = forecast.run ? kTimeMargin * steps * prediction.slowest + kStartAndSave : Seconds();
  const Cluster& cluster = *prediction.scenario.cluster;
  const Bytes share =
      cluster.node.host_memory * real(cluster.gpus_in_use_per_node()) / real(cluster.node.gpus);
  facts["steps"] = static_cast<Count>(steps);
  facts["minutes"] = static_cast<Count>(std::ceil(limit / kMinute));
  facts["host_gib"] = static_cast<Count>(std::ceil(prediction.memory.host / kGiB));
  facts["host_share_gib"] = static_cast<Count>(std::max(share, prediction.memory.host) / kGiB);
  facts["layout"] = Word{describe_layout(prediction.scenario.workload)};
}

bool holds(const TemplateContext& facts, std::string_view condition) {
  bool all = true;
  // Every term is looked at, so that a misspelt one shows whatever the plan.
  for (const std::string& term : split(condition, ' ')) {
    const bool negated = term.starts_with('!');
    if (!term.empty() && is_true(facts, std::string_view(term).substr(negated ? 1 : 0)) == negated)
      all = false;
  }
  return all;
}

std::string spelling(const TemplateContext& facts, std::string_view name) {
  const Fact& fact = fact_of(facts, name);
  if (const auto* count = std::get_if<Count>(&fact)) return std::to_string(*count);
  if (const auto* own = std::get_if<Word>(&fact)) return own->text;
  return std::get<Text>(fact).text;
}

std::string preset_of_hub_id(std::string_view id) {
  for (const std::string& name : preset_names()) {
    if (!id.empty() && fold(hub_id_of(name)) == fold(id)) return name;
  }
  return "";
}

}  // namespace meshplan
