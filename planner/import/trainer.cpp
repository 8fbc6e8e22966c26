#include "planner/import/trainer.hpp"

#include <algorithm>

#include "base/documents/profile_registry.hpp"
#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "planner/import/sharding.hpp"
#include "planner/import/shell_words.hpp"
#include "planner/import/tools.hpp"
#include "planner/targets/lora_modules.hpp"

namespace meshplan::configs {
namespace {

template <NamedEnum E>
std::string listed(const EnumMap<E, bool>& chosen) {
  std::string text;
  for (const E each : all_of<E>())
    text += chosen[each] ? (text.empty() ? "" : ",") + std::string(name_of(each)) : "";
  return text;
}

// PEFT also takes a regular expression, in which `(q|v)_proj` names two modules.
EnumMap<LoraTarget, bool> targets_named(std::string name) {
  if (name.find_first_of("(|[") == std::string::npos) return lora_targets_of(name);
  std::ranges::replace_if(name, std::not_fn(is_name_character), ' ');
  EnumMap<LoraTarget, bool> targets;
  for (const std::string& word : split(name, ' '))
    targets += lora_targets_of(word) + lora_targets_of(word + "_proj");
  return targets;
}

void read_adapted_modules(Source& source, const AdapterKeys& keys) {
  const std::vector<std::string> modules = source.list({keys.targets}, "training.lora.targets");
  if (modules.empty() && !keys.adapts_all)
    source.draft.assume("training.lora.targets", "q,v", msg::assumed_peft_targets);
  EnumMap<LoraTarget, bool> targets;
  for (const std::string& module : modules) {
    if (fold(module) == "alllinear" || module == "all") return;
    const EnumMap<LoraTarget, bool> own = targets_named(module);
    if (!own.total()) return source.approximate({keys.targets}, msg::instead_all_linear(module));
    targets += own;
  }
  if (!modules.empty())
    source.draft.state("training.lora.targets", listed(targets), *source.find(keys.targets));
}

void read_saved_modules(Source& source, std::string_view name) {
  EnumMap<SavedModule, bool> saved;
  for (const std::string& module : source.list({name}, "training.lora.modules_to_save")) {
    if (const std::optional<SavedModule> which = saved_module_of(module)) {
      saved[*which] = true;
    } else {
      source.approximate({name}, msg::instead_frozen(module));
    }
  }
  if (saved.total()) source.draft.state("training.lora.modules_to_save", listed(saved), *source.find(name));
}

void read_trainer_kernels(Source& source) {
  Draft& draft = source.draft;
  if (source.is_on({"use_liger_kernel", "enable_liger_kernel", "use_liger"}, "training.fused_kernels")) {
    read_nested(source, "liger_kernel_config", [&](Source& liger) {
      liger.truth("training.fused_kernels", {"rms_norm"});
      liger.truth("training.fused_loss", {"fused_linear_cross_entropy"});
      liger.take({"rope", "swiglu"});
    });
    draft.assume_flag("training.fused_kernels", true);
    draft.assume_flag("training.fused_loss", true);
  }
  if (source.is_on({"torch_compile"})) draft.replace("training.fused_kernels", "true");
}

void read_recomputation(Source& source, bool by_default) {
  const Names names{"activation_checkpointing", "gradient_checkpointing"};
  const std::string given = source.choice(names, "layout.recompute");
  source.word("layout.recompute", names,
              {{"true|yes|1|offload|offload_disk|unsloth", "full"}, {"false|no|0", ""}});
  if (given.starts_with("offload") || given == "unsloth")
    source.draft.assume_flag("layout.offload_activations", true);
  if (given.empty() && by_default)
    source.draft.assume("layout.recompute", "full", msg::assumed_trainer_default);
  for (const char* name : {"activation_checkpointing_kwargs", "gradient_checkpointing_kwargs"})
    read_nested(source, name, [](Source& inner) { inner.truth("reentrant", {"use_reentrant"}); });
  source.word("layout.offload_activations", {"activation_offloading"},
              {{"true|legacy|disk|hidden_states", "true"}, {"false", ""}});
}

}  // namespace

void read_nested(Source& source, std::string_view name, const std::function<void(Source&)>& read) {
  const Value* value = source.take({name});
  const std::optional<Value> config =
      value != nullptr ? source.draft.files.claim(*value, source.draft.text("tool")) : std::nullopt;
  if (!config) return;
  Source inner(*config, source.draft);
  read(inner);
  inner.list_unread();
}

void read_attention(Source& source, Names names) {
  const std::string name = source.choice(names, "training.attention");
  if (name.empty() || name == "sdpa") return;
  std::string ours = name == "eager" || name == "disabled" ? "eager" : "flash2";
  const bool is_flash = holds(name, "flash") || name == "fa2" || name == "fa3";
  if (is_flash && (name.ends_with('3') || name.ends_with('4'))) ours = "flash3";
  if (ours == "flash2" && !is_flash) source.approximate(names, msg::verbatim(ours));
  source.draft.state("training.attention", ours, *source.take(names));
}

void read_dtype(Source& source, Names names) {
  source.word("weights", names,
              {{"float32|fp32|torch.float32", "fp32"},
               {"bfloat16|bf16|torch.bfloat16", "bf16"},
               {"float16|fp16|torch.float16", "fp16"}});
}

void read_adapters(Source& source, const AdapterKeys& keys, Count bits) {
  Draft& draft = source.draft;
  constexpr Count kInt8Bits = 8;
  draft.state("training.method", bits > 0 && bits < kInt8Bits ? "qlora" : "lora", source.document());
  if (bits == kInt8Bits) draft.assume("training.base_dtype", "int8");
  source.count("training.lora.rank", {keys.rank});
  draft.assume("training.lora.rank", keys.usual_rank, msg::assumed_trainer_default);
  source.figure("lora_dropout", {"lora_dropout"}, {0, 1});
  draft.assume("lora_dropout", keys.usual_dropout);
  read_adapted_modules(source, keys);
  read_saved_modules(source, keys.saved);
}

void read_rollout(Source& source, const std::string& prefix, const std::string& usual_share) {
  Draft& draft = source.draft;
  constexpr Count kUsualCompletion = 512;  // TRL 1.20, ms-swift 4.6 and verl 0.9 agree on it.
  source.count("training.rollout.completion_len", {prefix + "max_completion_length"}, kSequenceRange);
  draft.assume("training.rollout.completion_len", kUsualCompletion, msg::assumed_trainer_default);
  if (draft.text("training.task") == "grpo") {
    constexpr Count kUsualGenerations = 8;
    source.count("training.rollout.generations", {prefix + "num_generations"});
    draft.assume("training.rollout.generations", kUsualGenerations, msg::assumed_trainer_default);
  }
  source.count("context", {"vllm_max_model_length", "vllm_max_model_len", "vllm.max_model_len"},
               kSequenceRange);
  if (!source.is_on({prefix + "use_vllm"}, "training.rollout.engine"))
    return draft.assume("training.rollout.engine", "transformers");
  source.word("training.rollout.engine", {prefix + "vllm_mode"},
              {{"colocate", "colocate"}, {"server", "server"}});
  draft.assume("training.rollout.engine", "colocate", msg::assumed_trainer_default);
  if (draft.text("training.rollout.engine") != "colocate") return;
  source.figure("training.rollout.gpu_memory_utilization",
                {"vllm_gpu_memory_utilization", "vllm.gpu_memory_utilization"}, kShare);
  draft.assume("training.rollout.gpu_memory_utilization", usual_share, msg::assumed_trainer_default);
  source.count("training.rollout.tp", {"vllm_tensor_parallel_size", "vllm.tensor_parallel_size"});
  draft.assume("training.rollout.tp", 1);
  source.when("stack.engine_sleeps", "true", {prefix + "vllm_enable_sleep_mode"});
}

void read_kl_weight(Source& source, std::string_view name, double usual) {
  const double weight = source.number({name}, "training.reference").value_or(usual);
  source.draft.assume("training.reference", weight > 0 ? "model" : "none");
}

void read_data_file_name(Draft& draft, const Value* name) {
  if (name == nullptr || read_list(*name).size() != 1) return;
  const Value& only = read_list(*name).front();
  const std::string extension = fold(std::filesystem::path(only.text).extension().string());
  if (std::ranges::count(names(".json", ".jsonl", ".csv", ".parquet"), extension) == 0) return;
  std::error_code absent;
  for (const std::filesystem::path& path : {std::filesystem::path(only.text), read_path(only)}) {
    if (std::filesystem::is_regular_file(path, absent))
      draft.assume("data_file", std::filesystem::absolute(path).lexically_normal().string());
  }
}

void read_training_arguments(Source& source, const TrainerDefaults& defaults) {
  Draft& draft = source.draft;
  source.count("layout.micro_batch", {"per_device_train_batch_size"});
  draft.assume("layout.micro_batch", defaults.micro_batch, msg::assumed_trainer_default);
  source.count("accumulation", {"gradient_accumulation_steps"});
  source.count("training.steps", {"max_steps"}, kPositive);
  source.figure("epochs", {"num_train_epochs", "num_epochs"}, kNotNegative);
  draft.assume("epochs", defaults.epochs);
  const bool is_fp16 = source.when("compute", "fp16", {"fp16"});
  const std::optional<bool> bf16 = source.flag({"bf16"}, "compute");
  if (!is_fp16 && bf16 == true) draft.state("compute", "bf16", *source.find("bf16"));
  if (!bf16 && defaults.is_bf16) draft.assume("compute", "bf16", msg::assumed_bf16);
  if (bf16 == false && source.has("fp16")) draft.assume("usual_compute", "fp32");
  source.when("tf32", "true", {"tf32"});
  source.when("training.precision", "fp8", {"fp8"});
  read_recomputation(source, defaults.recomputes);
  read_optimizer(source, {"optim"});
  read_trainer_kernels(source);
  source.count("stack.loader_workers", {"dataloader_num_workers"});
  read_nested(source, "accelerator_config", [](Source& inner) {
    inner.truth("stack.sync_each_batch", {"gradient_accumulation_kwargs.sync_each_batch"});
    inner.take({"dispatch_batches"});
  });
  if (defaults.fsdp_version) read_fsdp_options(source, *defaults.fsdp_version);
  read_deepspeed_key(source, {"deepspeed"});
}

void read_transformers(Source& source) {
  Draft& draft = source.draft;
  read_model_name(source, "model", {"model_name_or_path"});
  source.count("training.seq_len", {"block_size", "model_max_length", "max_seq_length", "max_length"},
               kSequenceRange);
  read_dtype(source, {"dtype", "torch_dtype"});
  read_attention(source, {"attn_implementation"});
  read_training_arguments(source, {.micro_batch = 8, .epochs = 3});
  draft.remarks.emplace_back(msg::remark_own_script);
  // Only the script knows what its own arguments mean.
  for (const Value& item : source.document().items) {
    const std::string key = fold(item.key);
    if (holds(key, "lora") || holds(key, "peft") || holds(key, "adapter"))
      draft.withhold("training.method", msg::import_own_argument(item.key));
  }
}

}  // namespace meshplan::configs
