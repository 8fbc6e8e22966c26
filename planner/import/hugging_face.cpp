// DeepSpeed, accelerate, and the trainers that stand on them.
#include <algorithm>

#include "base/text.hpp"
#include "model/training/recipe.hpp"
#include "planner/import/draft.hpp"

namespace meshplan::configs {
namespace {

// Takes any spelling, such as adamw_torch_fused or paged_adamw_8bit.
void read_optimizer(Source& source, Names names) {
  const Value* value = source.take(names);
  if (value == nullptr) return;
  const std::string name = fold(read_string(*value));
  const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  std::string ours = has("adam") && has("8bit") ? "adamw-8bit" : "adamw";
  for (const char* other : {"lion", "adafactor", "sgd"}) ours = has(other) ? other : ours;
  if (const Value* more = source.take({"optim_args"});
      ours == "sgd" && more != nullptr && more->text.find("momentum") != std::string::npos)
    ours = "sgd-momentum";
  if (ours == "adamw" && !has("adam")) source.draft.remarks.push_back(msg::remark_optimizer(value->text));
  source.draft.state("training.optimizer", ours, *value);
}

void read_offload(Source& source, const std::string& key, Names names) {
  source.word(key, names, {{"cpu", "host"}, {"nvme", "nvme"}, {"none|false", ""}});
}

void read_zero_stage(Source& source, Names names) {
  source.word("layout.strategy", names, {{"0", "ddp"}, {"1", "zero1"}, {"2", "zero2"}, {"3", "zero3"}});
}

// Each key of fsdp_config may have the prefix fsdp_.
void read_fsdp(Source& source) {
  const auto spelled = [&](const std::string& name) {
    const std::string prefixed = "fsdp_config.fsdp_" + name;
    return source.take({prefixed}) != nullptr ? prefixed : "fsdp_config." + name;
  };
  for (const char* name : {"sharding_strategy", "reshard_after_forward"}) {
    if (source.word("sharding", {spelled(name)},
                    {{"FULL_SHARD|true|false|1", ""},
                     {"SHARD_GRAD_OP|2", "zero2"},
                     {"NO_SHARD|3", "ddp"},
                     {"HYBRID_SHARD|4|HYBRID_SHARD_ZERO2|5", "hsdp"}}))
      break;
  }
  if (const Value* reshards = source.take({spelled("reshard_after_forward")});
      reshards != nullptr && fold(reshards->text) == "false")
    source.draft.assume_flag("stack.reshard_after_forward", false);
  for (const char* name : {"offload_params", "cpu_offload"})
    source.when("offload_weights", "host", {spelled(name)});
  source.when("layout.recompute", "full", {spelled("activation_checkpointing")});
  if (source.flag({spelled("cpu_ram_efficient_loading")}) == false)
    source.draft.assume("training.loading", "each-rank");
  const Value* version = source.take({spelled("version")});
  if (version != nullptr && version->text == "1") source.draft.remarks.emplace_back(msg::remark_fsdp1);
}

// Trainer's is a switch or a string of options, and Axolotl's a list of them.
void read_fsdp_options(Source& source) {
  const Value* options = source.take({"fsdp"});
  std::string words;
  if (options != nullptr) {
    for (const Value& item : read_list(*options)) words += fold(item.text);
  }
  const Value* version = source.take({"fsdp_version"});
  if (words == "false" || (words.empty() && version == nullptr && !source.has("fsdp_config"))) return;
  const Value& origin = options != nullptr ? *options : source.document();
  source.draft.state("layout.strategy", "fsdp", origin);
  for (const auto& [word, meaning] :
       {std::pair{"hybridshard", "hsdp"}, {"shardgradop", "zero2"}, {"noshard", "ddp"}}) {
    if (words.find(word) != std::string::npos) source.draft.state("sharding", meaning, origin);
  }
  if (words.find("offload") != std::string::npos) source.draft.state("offload_weights", "host", origin);
  read_fsdp(source);
}

void read_adapters(Source& source) {
  const bool adapts = source.is_on({"use_peft"}) ||
                      source.word("adapter", {"adapter"}, {{"lora", "lora"}, {"qlora", "qlora"}, {"", ""}});
  const bool quantised = source.is_on({"load_in_4bit"}) || source.draft.text("adapter") == "qlora";
  if (source.is_on({"load_in_8bit"})) source.draft.remarks.emplace_back(msg::remark_8_bit_weights);
  if (!adapts) return;
  source.draft.state("training.method", quantised ? "qlora" : "lora", source.document());
  source.count("training.lora.rank", {"lora_r"});
  source.draft.assume("training.lora.rank", "16", msg::assumed_trainer_default);
  const Value* modules = source.take({"lora_target_modules"});
  if (source.is_on({"lora_target_linear"})) return;
  if (modules == nullptr) {
    source.draft.assume("training.lora.targets", "q,v", msg::assumed_peft_targets);
    return;
  }
  std::string targets;
  for (const Value& module : read_list(*modules)) {
    for (const std::string& name : split(read_string(module), ' ')) {
      const std::string stem = name.substr(0, name.find("_proj"));
      if (std::ranges::count(kEnumNames<LoraTarget>, stem) > 0) {
        targets += (targets.empty() ? "" : ",") + stem;
        continue;
      }
      if (name != "all-linear") source.draft.remarks.push_back(msg::remark_adapters(name));
      return;
    }
  }
  source.draft.state("training.lora.targets", targets, *modules);
}

void read_kernels(Source& source) {
  Draft& draft = source.draft;
  if (const Value* kernel = source.take({"attn_implementation"})) {
    const std::string name = fold(read_string(*kernel));
    if (name == "eager") draft.state("training.attention", "eager", *kernel);
    if (name.find("flash") != std::string::npos)
      draft.state("training.attention", name.ends_with('3') ? "flash3" : "flash2", *kernel);
  }
  source.when("training.attention", "flash2", {"flash_attention"});
  if (source.is_on({"use_liger_kernel", "use_liger"})) {
    draft.assume_flag("training.fused_kernels", source.flag({"liger_kernel_config.rms_norm"}) != false);
    draft.assume_flag("training.fused_loss",
                      source.flag({"liger_kernel_config.fused_linear_cross_entropy"}) != false);
  }
  for (const std::string_view name : {"liger_rms_norm", "torch_compile"})
    source.when("training.fused_kernels", "true", {name});
  for (const std::string_view name :
       {"liger_fused_linear_cross_entropy", "cut_cross_entropy", "chunked_cross_entropy"})
    source.when("training.fused_loss", "true", {name});
  if (const Value* loss = source.take({"loss_type"}); loss != nullptr && loss->text == "chunked_nll")
    draft.state("training.fused_loss", "true", *loss);
}

}  // namespace

bool read_deepspeed(Source& source) {
  if (!source.has("zero_optimization") && !source.has("train_batch_size") &&
      !source.has("train_micro_batch_size_per_gpu"))
    return false;
  Draft& draft = source.draft;
  const bool has_auto =
      std::ranges::any_of(source.document().items, [](const Value& item) { return item.text == "auto"; });
  draft.assume("loop", has_auto ? "transformers" : "pytorch");
  source.count("training.global_batch", {"train_batch_size"});
  source.count("layout.micro_batch", {"train_micro_batch_size_per_gpu"});
  source.count("accumulation", {"gradient_accumulation_steps"});
  source.when("compute", "bf16", {"bf16.enabled", "bfloat16.enabled"});
  source.when("compute", "fp16", {"fp16.enabled"});
  source.when("training.precision", "bf16", {"bf16.bf16_optimizer_states"});
  if (!has_auto) draft.assume("compute", "fp32");
  read_optimizer(source, {"optimizer.type"});
  if (!source.has("zero_optimization.stage")) draft.state("layout.strategy", "ddp", source.document());
  read_zero_stage(source, {"zero_optimization.stage"});
  read_offload(source, "offload_optimizer", {"zero_optimization.offload_optimizer.device"});
  read_offload(source, "offload_weights", {"zero_optimization.offload_param.device"});
  source.when("offload_optimizer", "host", {"zero_optimization.cpu_offload"});
  source.when("offload_weights", "host",
              {"zero_optimization.cpu_offload_param", "zero_optimization.cpu_offload_params"});
  source.truth("training.overlap", {"zero_optimization.overlap_comm"});
  source.word("training.reduce_dtype", {"communication_data_type"},
              {{"fp32", "fp32"}, {"bf16|bfp16|fp16", "bf16"}});
  source.count("layout.tp", {"tensor_parallel.autotp_size"});
  const Value* group =
      source.take({"zero_optimization.mics_shard_size", "zero_optimization.zero_hpz_partition_size"});
  if (group != nullptr && parse_number(group->text) > 1)
    draft.remarks.push_back(msg::remark_plain_zero3(group->key));
  return true;
}

bool read_accelerate(Source& source) {
  if (!source.has("distributed_type")) return false;
  source.draft.assume("training.framework", "transformers");
  source.word("layout.strategy", {"distributed_type"},
              {{"MULTI_GPU|MULTI_CPU|NO", "ddp"}, {"FSDP", "fsdp"}, {"DEEPSPEED", ""}});
  // Trainer's own bf16 or fp16 overrides this.
  source.word("launched_with", {"mixed_precision"},
              {{"bf16", "bf16"}, {"fp16", "fp16"}, {"fp8", "fp8"}, {"no|false", "fp32"}});
  source.count("cluster.gpus", {"num_processes"}, kGpuRange);
  source.count("cluster.nodes", {"num_machines"}, kGpuRange);
  read_fsdp(source);
  read_zero_stage(source, {"deepspeed_config.zero_stage"});
  read_offload(source, "offload_optimizer", {"deepspeed_config.offload_optimizer_device"});
  read_offload(source, "offload_weights", {"deepspeed_config.offload_param_device"});
  source.count("accumulation", {"deepspeed_config.gradient_accumulation_steps"});
  if (source.flag({"deepspeed_config.zero3_init_flag"}) == false &&
      source.draft.text("layout.strategy") == "zero3")
    source.draft.assume("training.loading", "each-rank");
  if (const Value* file = source.take({"deepspeed_config.deepspeed_config_file"}))
    source.draft.references.push_back(*file);
  source.count("replicas", {"parallelism_config.parallelism_config_dp_replicate_size"});
  source.count("shards", {"parallelism_config.parallelism_config_dp_shard_size"});
  source.count("layout.tp", {"parallelism_config.parallelism_config_tp_size"});
  source.count("ring", {"parallelism_config.parallelism_config_cp_size"});
  source.count("ulysses", {"parallelism_config.parallelism_config_sp_size"});
  return true;
}

bool read_trainer(Source& source) {
  const bool is_axolotl = source.has("base_model");
  const bool is_trl = source.has("model_name_or_path");
  if (!is_axolotl && !is_trl && !source.has("per_device_train_batch_size")) return false;
  Draft& draft = source.draft;
  draft.assume("training.framework", "transformers");
  read_model_name(source, {"base_model", "model_name_or_path"});
  source.count("training.seq_len",
               {"sequence_len", "max_length", "max_seq_length", "cutoff_len", "block_size"}, kSequenceRange);
  if (is_axolotl || is_trl)
    draft.assume("training.seq_len", is_axolotl ? "512" : "1024", msg::assumed_trainer_default);
  source.count("layout.micro_batch", {"micro_batch_size", "per_device_train_batch_size"});
  draft.assume("layout.micro_batch", is_axolotl ? "1" : "8", msg::assumed_trainer_default);
  source.count("accumulation", {"gradient_accumulation_steps"});
  source.count("training.steps", {"max_steps"}, kPositive);
  const bool is_half = source.when("compute", "fp16", {"fp16"}) || source.when("compute", "bf16", {"bf16"});
  if (!is_half && (is_axolotl || is_trl) && source.flag({"bf16"}) != false)
    draft.assume("compute", "bf16", msg::assumed_bf16);
  source.when("tf32", "true", {"tf32"});
  source.when("training.precision", "fp8", {"fp8"});
  source.word("weights", {"dtype", "torch_dtype"},
              {{"float32", "fp32"}, {"bfloat16", "bf16"}, {"float16", "fp16"}});
  if (is_axolotl) draft.assume("weights", draft.text("compute"));
  source.word("layout.recompute", {"gradient_checkpointing"},
              {{"true|yes|offload|offload_disk|unsloth", "full"}, {"false|no", ""}});
  if (is_trl && !source.has("gradient_checkpointing"))
    draft.assume("layout.recompute", "full", msg::assumed_default_of("TRL"));
  read_optimizer(source, {"optim", "optimizer"});
  read_adapters(source);
  read_kernels(source);
  read_fsdp_options(source);
  source.count("replicas", {"dp_replicate_size"});
  source.count("shards", {"dp_shard_size"});
  source.count("layout.tp", {"tensor_parallel_size"});
  source.count("ring", {"context_parallel_size", "sequence_parallel_degree"});
  source.count("layout.ep", {"expert_parallel_size"});
  if (const Value* config = source.take({"deepspeed"})) draft.references.push_back(*config);
  return true;
}

}  // namespace meshplan::configs
