// Megatron-LM, torchtitan and NeMo AutoModel.
#include <fmt/format.h>
#include <re2/re2.h>
#include <algorithm>

#include "base/messages/common.hpp"
#include "base/messages/import.hpp"
#include "base/text.hpp"
#include "model/training/layout.hpp"
#include "planner/import/sharding.hpp"
#include "planner/import/tools.hpp"
#include "planner/import/trainer.hpp"
#include "planner/targets/target.hpp"

namespace meshplan::configs {
namespace {

// No model has a tenth as many layers as this has characters.
constexpr std::size_t kLongestLayout = 10000;

// Megatron widens an MLP fourfold. A gated one has three matrices for two, so it gets two thirds of that,
// rounded down to a multiple.
constexpr Count kMegatronFfnFactor = 4;
constexpr Count kMegatronFfnMultiple = 64;

Count megatron_ffn(Count hidden, bool gated) {
  const Count width = kMegatronFfnFactor * hidden;
  return gated ? width * 2 / 3 / kMegatronFfnMultiple * kMegatronFfnMultiple : width;
}

// Reads the export target's table backward.
std::string titan_preset(const std::string& name, const std::string& flavor) {
  const Target target = read_target(scalar("torchtitan", {}));
  const Value& values = Fields(target.tables.back()).at("values");
  for (const Value& preset : values.nearest("titan_name").items) {
    const bool is_it = fold(preset.text) == fold(name) &&
                       fold(values.nearest("titan_flavor").find(preset.key)->text) == fold(flavor);
    if (is_it && preset.key != "else") return preset.key;
  }
  return "";
}

void read_megatron_experts(Source& source) {
  if (!source.count("model.experts", {"num-experts"}, kExpertRange)) return;
  source.count("model.experts_per_token", {"moe-router-topk"});
  source.draft.assume("model.experts_per_token", "2", msg::assumed_default_of("Megatron"));
  source.count("model.expert_ffn", {"moe-ffn-hidden-size"});
  source.count("model.shared_expert_ffn", {"moe-shared-expert-intermediate-size"});
}

void read_megatron_shape(Source& source) {
  Draft& draft = source.draft;
  if (draft.has("model") || !source.count("model.layers", {"num-layers"}, kLayerRange)) return;
  source.count("model.hidden", {"hidden-size"});
  source.count("model.heads", {"num-attention-heads"});
  source.count("model.head_dim", {"kv-channels"});
  if (source.is_on({"group-query-attention"}) && !source.count("model.kv_heads", {"num-query-groups"}))
    draft.assume("model.kv_heads", "1", msg::assumed_default_of("Megatron"));
  const bool gated = source.when("model.mlp", "swiglu", {"swiglu"});
  draft.assume("model.mlp", "gelu");
  const Count hidden = draft.count("model.hidden", 0);
  if (!source.count("model.ffn", {"ffn-hidden-size"}) && hidden > 0)
    draft.assume("model.ffn", megatron_ffn(hidden, gated), msg::assumed_default_of("Megatron"));
  source.count("model.vocab", {"padded-vocab-size", "vocab-size"}, kVocabRange);
  source.word("model.norm", {"normalization"}, {{"RMSNorm", "rmsnorm"}, {"LayerNorm", "layernorm"}});
  draft.assume("model.norm", "layernorm");
  source.word("model.positions", {"position-embedding-type"},
              {{"rope|yarn|mrope", "rope"}, {"none|relative", "alibi"}, {"learned_absolute", "learned"}});
  source.when("model.positions", "rope", {"use-rotary-position-embeddings"});
  draft.assume("model.positions", "learned");
  source.count("model.max_positions", {"max-position-embeddings"}, kSequenceRange);
  draft.assume_flag("model.tied_embeddings", !source.is_on({"untie-embeddings-and-output-weights"}));
  draft.assume_flag("model.bias", !source.is_on({"disable-bias-linear"}));
  const Value* dropout = source.take({"hidden-dropout"});
  draft.assume_flag("model.dropout", dropout == nullptr || read_number(*dropout, {0, 1}) > 0);
  source.when("model.qk_norm", "true", {"qk-layernorm"});
  read_megatron_experts(source);
  for (const std::string_view name :
       {"multi-latent-attention", "hybrid-override-pattern", "moe-layer-freq"}) {
    source.approximate({name}, msg::instead_plain_shape);
  }
}

// Megatron writes a pipeline's chunks like "Et*3|(tt|)*29,m|L", where each t is a layer.
void read_stage_layout(Source& source) {
  const Value* given = source.take({"pipeline-model-parallel-layout"}, "layout.stage_layers");
  if (given == nullptr) return;
  std::string layout = read_string(*given);
  std::erase(layout, ',');
  static const RE2 kRepeated(R"(([^()]*?)(?:\(([^()]*)\)|(\w))\*(\d{1,4})(.*))");
  std::string before;
  std::string group;
  std::string letter;
  std::string after;
  for (int times = 0; layout.size() < kLongestLayout &&
                      RE2::FullMatch(layout, kRepeated, &before, &group, &letter, &times, &after);) {
    layout = before;
    for (int i = 0; i < times; ++i) layout.append(group).append(letter);
    layout += after;
  }
  if (layout.find_first_not_of("EtmL|") != std::string::npos)
    given->refuse(msg::import_not_a_layout, msg::import_give_stage_layers);
  std::vector<Count> layers(1);
  for (const char c : layout) c == '|' ? layers.emplace_back() : layers.back() += c == 't' ? 1 : 0;
  source.draft.state("layout.stage_layers", fmt::format("{}", fmt::join(layers, ",")), *given);
  source.draft.assume("layout.virtual_stages",
                      ceil_div(std::ssize(layers), source.draft.count("layout.pp", 1)));
}

void read_megatron_layout(Source& source) {
  Draft& draft = source.draft;
  source.count("layout.tp", {"tensor-model-parallel-size"});
  source.count("layout.pp", {"pipeline-model-parallel-size"});
  source.count("layout.cp", {"context-parallel-size"});
  source.word("layout.cp_kind", {"cp-comm-type"},
              {{"p2p|all_gather|allgather|a2a+p2p", "ring"}, {"a2a", "ulysses"}});
  source.count("layout.ep", {"expert-model-parallel-size"});
  const Count tp = draft.count("layout.tp", 1);
  if (!source.count("layout.expert_tp", {"expert-tensor-parallel-size"}) && source.has("num-experts"))
    draft.assume("layout.expert_tp", tp, msg::assumed_expert_tp);
  draft.assume_flag("layout.sequence_parallel", source.is_on({"sequence-parallel"}) && tp > 1);
  source.count("layout.virtual_stages",
               {"num-virtual-stages-per-pipeline-rank", "virtual-pipeline-model-parallel-size"});
  source.count("chunk_layers", {"num-layers-per-virtual-pipeline-stage"});
  read_stage_layout(source);
  source.count("layers", {"num-layers"});
  source.count("layout.micro_batch", {"micro-batch-size"});
  source.when("layout.strategy", "fsdp", {"use-torch-fsdp2", "use-megatron-fsdp", "use-custom-fsdp"}) ||
      source.when("layout.strategy", "zero1", {"use-distributed-optimizer"});
  source.when("offload_optimizer", "host", {"optimizer-cpu-offload"});
  source.word("layout.recompute", {"recompute-granularity"},
              {{"selective", "attention"}, {"full", "full"}, {"none", ""}}) ||
      source.when("layout.recompute", "attention", {"recompute-activations"});
  if (source.when("layout.recompute", "full", {"checkpoint-activations"}))
    draft.assume("training.framework", "megatron-legacy", msg::assumed_legacy_megatron);
  if (source.word("recompute_method", {"recompute-method"}, {{"block", "block"}, {"uniform", ""}}))
    source.count("layout.recompute_layers", {"recompute-num-layers"});
  if (source.number({"recompute-num-layers"}) > 1 && !draft.has("layout.recompute_layers"))
    source.approximate({"recompute-num-layers"}, msg::verbatim("1"));
  source.take({"account-for-embedding-in-pipeline-split", "account-for-loss-in-pipeline-split"});
}

void read_megatron_stack(Source& source) {
  source.when("stack.tp_overlap", "true", {"tp-comm-overlap"});
  source.when("stack.fp8_param_gather", "true", {"fp8-param-gather"});
  source.when("stack.dispatcher", "deepep", {"moe-enable-deepep"});
  source.word("stack.grad_dtype", {"main-grads-dtype"}, {{"bf16", "bf16"}, {"fp32", ""}});
  source.word("stack.moment_dtype", {"exp-avg-dtype"}, {{"bf16|fp16|fp8", "bf16"}, {"fp32", ""}});
  source.count("stack.loader_workers", {"dataloader-num-workers"});
  if (source.is_on(
          {"no-bias-swiglu-fusion", "no-bias-gelu-fusion", "no-bias-dropout-fusion", "no-rope-fusion"}))
    source.draft.assume_flag("training.fused_kernels", false);
  std::string modules;
  for (const std::string& module : source.list({"recompute-modules"})) {
    if (std::ranges::count(kEnumNames<Submodule>, module) > 0) {
      modules += (modules.empty() ? "" : ",") + module;
    } else if (module != "core_attn") {
      source.approximate({"recompute-modules"}, msg::instead_without(module));
    }
  }
  source.draft.assume("layout.recompute_modules", modules);
  // The profile has these on, or they follow from another argument.
  source.take({"transformer-impl", "cross-entropy-fusion-impl", "overlap-param-gather", "moe-grouped-gemm",
               "moe-permute-fusion", "accumulate-allreduce-grads-in-fp32", "use-precision-aware-optimizer",
               "exp-avg-sq-dtype", "moe-token-dispatcher-type", "attention-dropout",
               "moe-router-load-balancing-type", "moe-router-pre-softmax"});
}

// Under a pipeline, a rank's batch is cut into micro-batches.
void read_local_batch(Source& source, std::string_view local, std::string_view micro) {
  const bool has_pipeline = source.draft.count("layout.pp", 1) > 1;
  source.count(has_pipeline ? "rank_batch" : "layout.micro_batch", {local});
  if (has_pipeline && !source.count("layout.micro_batch", {micro}))
    source.draft.assume("layout.micro_batch", "1", msg::assumed_trainer_default);
}

void read_schedule(Source& source, std::string_view name, std::string_view layers) {
  if (source.draft.count("layout.pp", 1) == 1) return;
  source.word("layout.schedule", {name},
              {{"1F1B", "1f1b"},
               {"GPipe", "gpipe"},
               {"Interleaved1F1B", "interleaved"},
               {"InterleavedZeroBubble", "zero-bubble"},
               {"ZBVZeroBubble", "zbv"},
               {"DualPipeV", "dualpipev"}});
  source.count("chunk_layers", {layers});
}

}  // namespace

void read_megatron(Source& source) {
  Draft& draft = source.draft;
  read_megatron_shape(source);
  read_megatron_layout(source);
  read_megatron_stack(source);
  read_deepspeed_key(source, {"deepspeed_config"});
  source.pass_over("deepspeed");
  draft.assume("compute", "fp32");
  source.count("training.seq_len", {"seq-length"}, kSequenceRange);
  source.count("training.global_batch", {"global-batch-size"});
  source.count("training.steps", {"train-iters"}, kPositive) ||
      source.count("training.samples", {"train-samples"}, kPositive);
  source.when("compute", "bf16", {"bf16"}) || source.when("compute", "fp16", {"fp16"});
  if (const Value* format = source.take({"fp8-format"}))
    draft.state("training.precision", source.choice({"fp8-recipe"}) == "mxfp8" ? "mxfp8" : "fp8", *format);
  source.word("training.optimizer", {"optimizer"},
              {{"adam", "adamw"}, {"sgd", "sgd-momentum"}, {"muon|dist_muon", "muon"}});
  if (source.number({"sgd-momentum"}) == 0) draft.replace("training.optimizer", "sgd");
  source.word(
      "training.attention", {"attention-backend"},
      {{"unfused|local", "eager"}, {"flash|flash_2", "flash2"}, {"fused|flash_3|flash_4", "flash3"}}) ||
      source.when("training.attention", "flash2", {"use-flash-attn"});
  source.when("training.reduce_dtype", "bf16", {"grad-reduce-in-bf16"});
  draft.assume_flag("training.overlap", source.is_on({"overlap-grad-reduce"}));
  draft.assume_flag("training.fused_loss", source.is_on({"cross-entropy-loss-fusion"}));
}

void read_torchtitan(Source& source) {
  Draft& draft = source.draft;
  const Value* name = source.take({"model.name"});
  const Value* flavor = source.take({"model.flavor"});
  const std::string preset =
      name != nullptr && flavor != nullptr ? titan_preset(name->text, flavor->text) : "";
  if (!preset.empty()) draft.assume("model", preset, msg::assumed_preset(name->text, flavor->text));
  source.count("training.seq_len", {"training.seq_len"}, kSequenceRange);
  source.count("training.global_batch", {"training.global_batch_size"});
  source.count("training.steps", {"training.steps"}, kPositive);
  source.word("weights", {"training.dtype"}, {{"float32", ""}, {"bfloat16", "bf16"}});
  if (draft.text("weights") == "bf16") draft.assume("training.precision", "bf16");
  source.word("compute", {"training.mixed_precision_param"}, {{"bfloat16", "bf16"}, {"float32", "fp32"}});
  draft.assume("compute", "bf16");
  source.when("offload_weights", "host", {"training.enable_cpu_offload"});
  if (const Value* converters = source.take({"model.converters"})) {
    for (const Value& each : read_list(*converters)) {
      if (each.text.ends_with("float8")) draft.state("training.precision", "fp8", each);
    }
  }
  source.word("training.optimizer", {"optimizer.name"}, {{"AdamW|Adam", "adamw"}});
  source.count("layout.tp", {"parallelism.tensor_parallel_degree"});
  source.count("layout.pp", {"parallelism.pipeline_parallel_degree"});
  source.count("ring", {"parallelism.context_parallel_degree"});
  source.count("layout.ep", {"parallelism.expert_parallel_degree"});
  source.count("layout.expert_tp", {"parallelism.expert_tensor_parallel_degree"});
  source.count("replicas", {"parallelism.data_parallel_replicate_degree"});
  source.count("shards", {"parallelism.data_parallel_shard_degree"});
  draft.assume("layout.strategy", "fsdp");
  draft.assume_flag("layout.sequence_parallel", draft.count("layout.tp", 1) > 1);
  source.word("sharding", {"parallelism.fsdp_reshard_after_forward"},
              {{"default|always", ""}, {"never", "zero2"}});
  read_local_batch(source,
                   source.has("training.batch_size") ? "training.batch_size" : "training.local_batch_size",
                   "parallelism.pipeline_parallel_microbatch_size");
  read_schedule(source, "parallelism.pipeline_parallel_schedule",
                "parallelism.pipeline_parallel_layers_per_stage");
  source.word("layout.recompute", {"activation_checkpoint.mode"},
              {{"none", "none"}, {"full", "full"}, {"selective|memory_budget", "selective"}});
  draft.assume("layout.recompute", "selective", msg::assumed_default_of("torchtitan"));
  const bool compiles = source.is_on({"compile.enable", "training.compile"});
  const Value* components = source.take({"compile.components"});
  for (const auto& [key, part] :
       {std::pair{"training.fused_kernels", "model"}, {"training.fused_loss", "loss"}}) {
    draft.assume_flag(key, compiles && (components == nullptr ||
                                        std::ranges::count(read_list(*components), part, &Value::text) > 0));
  }
}

void read_automodel(Source& source) {
  Draft& draft = source.draft;
  read_model_name(source, "model", {"model.pretrained_model_name_or_path"});
  source.count("training.seq_len", {"dataset.seq_length", "packed_sequence.packed_sequence_size"},
               kSequenceRange);
  source.count("training.global_batch", {"step_scheduler.global_batch_size"});
  source.count("training.steps", {"step_scheduler.max_steps"}, kPositive);
  source.word("layout.strategy", {"distributed.strategy"}, {{"fsdp2|megatron_fsdp", "fsdp"}, {"ddp", "ddp"}});
  source.word("layout.recompute", {"distributed.activation_checkpointing"},
              {{"true|full", "full"}, {"selective", "selective"}, {"false", "none"}});
  source.count("layout.tp", {"distributed.tp_size"});
  source.count("layout.pp", {"distributed.pp_size"});
  source.count("ring", {"distributed.cp_size"});
  source.count("layout.ep", {"distributed.ep_size"});
  source.count("replicas", {"distributed.dp_replicate_size"});
  if (source.count("dp", {"distributed.dp_size"}))
    draft.assume("shards", std::max<Count>(1, draft.count("dp", 1) / draft.count("replicas", 1)));
  source.truth("layout.sequence_parallel", {"distributed.sequence_parallel"});
  if (const Value* policy = source.take({"distributed.offload_policy"}))
    draft.state("offload_weights", "host", *policy);
  read_local_batch(source, "step_scheduler.local_batch_size", "distributed.pipeline.pp_microbatch_size");
  read_schedule(source, "distributed.pipeline.pp_schedule", "distributed.pipeline.layers_per_stage");
  if (source.has("peft")) {
    read_adapters(source, {"peft.dim", "peft.target_modules", "", 8, "0", true},
                  source.is_on({"quantization.load_in_4bit"}) ? 4 : 0);
    source.take({"peft.match_all_linear"});
  }
  read_dtype(source, {"model.torch_dtype"});
  read_attention(source, {"model.attn_implementation"});
  source.truth("training.fused_kernels", {"model.use_liger_kernel"});
  source.word("compute", {"distributed.mp_policy.param_dtype", "distributed.autocast_dtype"},
              {{"bfloat16", "bf16"}, {"float16", "fp16"}, {"float32", "fp32"}});
  if (draft.has("weights")) draft.assume("compute", draft.text("weights"));
  source.word("training.reduce_dtype", {"distributed.mp_policy.reduce_dtype"},
              {{"float32", "fp32"}, {"bfloat16|float16", "bf16"}});
  source.take({"model.output_hidden_states", "distributed.mp_policy.output_dtype", "dataloader.collate_fn"});
  source.when("training.precision", "fp8", {"fp8.enabled"});
  draft.assume_flag("training.fused_loss",
                    source.choice({"loss_fn._target_"}).find("fusedlinear") != std::string::npos);
  if (source.is_on({"distributed.defer_fsdp_grad_sync"})) draft.assume_flag("stack.sync_each_batch", false);
}

}  // namespace meshplan::configs
