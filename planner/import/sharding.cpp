#include "planner/import/sharding.hpp"

#include <algorithm>

#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "planner/import/optimizer.hpp"
#include "planner/import/shell_words.hpp"

namespace meshplan::configs {
namespace {

void read_offload(Source& source, const std::string& key, Names names) {
  source.word(key, names, {{"cpu", "host"}, {"nvme", "nvme"}, {"none|false", ""}});
}

void read_zero_stage(Source& source, Names names) {
  source.word("layout.strategy", names, {{"0", "ddp"}, {"1", "zero1"}, {"2", "zero2"}, {"3", "zero3"}});
}

// Each key of fsdp_config may have the prefix fsdp_.
void read_fsdp(Source& source, Count usual_version) {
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
  source.count("stack.fsdp_version", {"fsdp_version", spelled("version")}, {1, 2});
  source.draft.assume("stack.fsdp_version", usual_version, msg::assumed_trainer_default);
}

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
  if (!has_auto) draft.assume("launched_with", "fp32");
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
  // The profiles have DeepSpeed's own defaults, and smaller buffers need no more.
  for (const auto& [names, most] :
       {std::pair{"sub_group_size stage3_max_live_parameters stage3_max_reuse_distance", 1e9},
        {"reduce_bucket_size allgather_bucket_size stage3_prefetch_bucket_size", 5e8},
        {"stage3_param_persistence_threshold", 1e6}}) {
    for (const std::string& name : split(names, ' ')) {
      const Value* size = source.find("zero_optimization." + name);
      if (size != nullptr && parse_number(size->text) <= most) source.pass_over("zero_optimization." + name);
    }
  }
  source.pass_over("bf16.bf16_master_weights_and_grads");
  const Value* group =
      source.take({"zero_optimization.mics_shard_size", "zero_optimization.zero_hpz_partition_size"});
  if (group != nullptr && parse_number(group->text) > 1)
    source.approximate({"zero_optimization." + group->key}, msg::instead_plain_zero3);
  return true;
}

bool read_accelerate(Source& source) {
  if (!source.has("distributed_type")) return false;
  source.draft.assume("loop", "transformers");
  // A trainer may still shard what is launched as plain processes.
  source.word("layout.strategy", {"distributed_type"},
              {{"FSDP", "fsdp"}, {"MULTI_GPU|MULTI_CPU|NO|DEEPSPEED", ""}});
  const std::string type = source.choice({"distributed_type"});
  if (type == "deepspeed") source.draft.assume("usual_strategy", "zero2");
  // Trainer's own bf16 or fp16 overrides this.
  source.word("launched_with", {"mixed_precision"},
              {{"bf16", "bf16"}, {"fp16", "fp16"}, {"fp8", "fp8"}, {"no|false", "fp32"}});
  source.count("cluster.gpus", {"num_processes"}, kGpuRange);
  source.count("cluster.nodes", {"num_machines"}, kGpuRange);
  if (type == "fsdp") read_fsdp(source, 1);
  read_zero_stage(source, {"deepspeed_config.zero_stage"});
  read_offload(source, "offload_optimizer", {"deepspeed_config.offload_optimizer_device"});
  read_offload(source, "offload_weights", {"deepspeed_config.offload_param_device"});
  source.count("launched_accumulation", {"deepspeed_config.gradient_accumulation_steps"});
  if (source.flag({"deepspeed_config.zero3_init_flag"}) == false &&
      source.draft.text("layout.strategy") == "zero3")
    source.draft.assume("training.loading", "each-rank");
  read_deepspeed_key(source, {"deepspeed_config.deepspeed_config_file"});
  source.count("replicas", {"parallelism_config.parallelism_config_dp_replicate_size"});
  source.count("shards", {"parallelism_config.parallelism_config_dp_shard_size"});
  source.count("layout.tp", {"parallelism_config.parallelism_config_tp_size"});
  source.count("ring", {"parallelism_config.parallelism_config_cp_size"});
  source.pass_over("parallelism_config.parallelism_config_cp_comm_strategy");
  for (const char* key : {"seq_length_is_variable", "attn_implementation"})
    source.pass_over(std::string("parallelism_config.parallelism_config_sp_") + key);
  source.count("ulysses", {"parallelism_config.parallelism_config_sp_size"});
  return true;
}

// Without the file nothing says how the model is sharded.
void follow(const Value& name, const Value& over, Draft& draft) {
  const std::optional<Value> config = draft.files.claim(name, draft.text("tool"));
  if (config && read_sharding_config(overlaid(*config, over), draft)) return;
  const Message reason = msg::import_needs_named_file(as_written(name.text), name.origin.file);
  draft.missing.push_back(reason);
  draft.assume("lost_config", "true", reason);
}

}  // namespace

bool read_sharding_config(const Value& config, Draft& draft) {
  Source source(config, draft);
  if (!config.is_map() || (!read_accelerate(source) && !read_deepspeed(source))) return false;
  source.list_unread();
  return true;
}

void read_deepspeed_key(Source& source, Names names) {
  for (const std::string_view name : names) {
    // Only the folder may be unknown, and a bare `--deepspeed` only turns it on.
    const Value* given = source.find(name);
    if (given == nullptr || given->text == "true" || (given->text.empty() && !given->is_map())) continue;
    const Value reference = *given;
    source.pass_over(name);
    // DeepSpeed's own config names no further one, so this cannot go round.
    if (!source.draft.has("deepspeed_read")) {
      source.draft.assume_flag("deepspeed_read", true);
      follow(reference, {}, source.draft);
    }
  }
}

// Trainer's `fsdp` is a switch or a string of options, and Axolotl's a list of them.
void read_fsdp_options(Source& source, Count usual_version) {
  Draft& draft = source.draft;
  std::string words;
  for (const std::string& word : source.list({"fsdp"}, "layout.strategy")) words += fold(word);
  const Value* config = source.find("fsdp_config");
  if (words == "false" || (words.empty() && (config == nullptr || usual_version > 1))) return;
  const Value& origin = source.has("fsdp") ? *source.find("fsdp") : *config;
  draft.state("layout.strategy", "fsdp", origin);
  for (const auto& [word, meaning] :
       {std::pair{"hybridshard", "hsdp"}, {"shardgradop", "zero2"}, {"noshard", "ddp"}}) {
    if (words.find(word) != std::string::npos) draft.state("sharding", meaning, origin);
  }
  if (words.find("offload") != std::string::npos) draft.state("offload_weights", "host", origin);
  if (config == nullptr || config->is_map()) return read_fsdp(source, usual_version);
  source.pass_over("fsdp_config");
  Value holder{.kind = Value::Kind::map, .origin = config->origin};
  if (const std::optional<Value> file = draft.files.claim(*config, "")) {
    holder.set("fsdp_config", *file);
  } else {
    draft.missing.push_back(msg::import_needs_named_file(as_written(config->text), config->origin.file));
  }
  Source inner(holder, draft);
  read_fsdp(inner, usual_version);
  inner.list_unread();
}

bool read_accelerate_arguments(Source& source) {
  Value over{.kind = Value::Kind::map, .origin = source.document().origin};
  const auto move = [&](const std::string& name, const std::string& section) {
    if (const Value* value = source.find(name)) over.set(section + name, *value);
    source.pass_over(name);
  };
  for (const char* name : {"num_processes", "num_machines", "mixed_precision"}) move(name, "");
  for (const auto& [name, type] : {std::pair{"use_fsdp", "FSDP"}, {"use_deepspeed", "DEEPSPEED"}}) {
    if (source.has(name)) over.set("distributed_type", scalar(type, source.find(name)->origin));
    source.pass_over(name);
  }
  const Value* name = source.find(source.has("accelerate_config") ? "accelerate_config" : "config_file");
  if (name == nullptr && over.items.empty()) return false;
  for (const Value& item : source.document().items) {
    if (item.key.starts_with("fsdp_") && item.key != "fsdp_config") move(item.key, "fsdp_config.");
  }
  for (const char* key : {"zero_stage", "offload_optimizer_device", "offload_param_device", "zero3_init_flag",
                          "deepspeed_config_file"})
    move(key, "deepspeed_config.");
  if (name != nullptr) {
    source.pass_over(name->key);
    follow(*name, over, source.draft);
    if (!source.draft.has("lost_config")) return true;
  }
  if (over.find("distributed_type") == nullptr)
    over.set("distributed_type", scalar("MULTI_GPU", over.origin));
  return read_sharding_config(over, source.draft);
}

}  // namespace meshplan::configs
