// verl 0.9, whose defaults are in verl/trainer/config/.
#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "planner/import/tools.hpp"
#include "planner/import/trainer.hpp"

namespace meshplan::configs {
namespace {

std::string of_actor(std::string_view key) { return "actor_rollout_ref.actor." + std::string(key); }
std::string of_model(std::string_view key) { return "actor_rollout_ref.model." + std::string(key); }
std::string of_rollout(std::string_view key) { return "actor_rollout_ref.rollout." + std::string(key); }

void read_with_default(Source& source, const std::string& key, const std::string& name, Count usual) {
  source.count(key, {name}, kSequenceRange);
  source.draft.assume(key, usual, msg::assumed_default_of("verl"));
}

void read_verl_rollout(Source& source) {
  Draft& draft = source.draft;
  read_with_default(source, "training.rollout.prompt_len", "data.max_prompt_length", 512);
  read_with_default(source, "training.rollout.completion_len", "data.max_response_length", 512);
  read_with_default(source, "training.rollout.generations", of_rollout("n"), 1);
  read_with_default(source, "training.rollout.tp", of_rollout("tensor_model_parallel_size"), 2);
  source.figure("training.rollout.gpu_memory_utilization", {of_rollout("gpu_memory_utilization")}, kShare);
  draft.assume("training.rollout.gpu_memory_utilization", "0.5", msg::assumed_default_of("verl"));
  draft.assume("training.rollout.engine", "colocate");
  if (source.choice({of_rollout("name")}) != "vllm")
    source.approximate({of_rollout("name")}, msg::verbatim("vllm"));
  if (source.flag({of_rollout("free_cache_engine")}) == false)
    draft.assume_flag("stack.engine_sleeps", false);
  const bool in_reward = source.is_on({"algorithm.use_kl_in_reward"}, "training.reference");
  const bool in_loss = source.is_on({of_actor("use_kl_loss")}, "training.reference");
  draft.assume("training.reference", in_reward || in_loss ? "model" : "none");
}

// Its batches count prompts, and its micro-batches completions.
void read_verl_batches(Source& source) {
  Draft& draft = source.draft;
  read_with_default(source, "prompts", of_actor("ppo_mini_batch_size"), 256);
  read_with_default(source, "rollout_prompts", "data.train_batch_size", 1024);
  if (const Draft::Entry* open = draft.withheld({"prompts", "training.rollout.generations"}))
    draft.withhold("training.global_batch", open->reason);
  const Count prompts = draft.count("prompts", 1);
  draft.assume("training.global_batch", prompts * draft.count("training.rollout.generations", 1));
  if (const Count steps = draft.count("rollout_prompts", 1) / prompts; steps > 1)
    draft.remarks.push_back(msg::remark_steps_per_rollout(steps));
  if (!source.is_on({of_actor("use_dynamic_bsz")}, "layout.micro_batch")) {
    source.count("layout.micro_batch", {of_actor("ppo_micro_batch_size_per_gpu")});
    return;
  }
  read_with_default(source, "micro_tokens", of_actor("ppo_max_token_len_per_gpu"), 16384);
  source.pass_over(of_actor("ppo_micro_batch_size_per_gpu"));
}

void read_verl_megatron(Source& source) {
  source.draft.assume("training.framework", "megatron");
  source.draft.assume("layout.strategy", "zero1");
  source.count("layout.tp", {of_actor("megatron.tensor_model_parallel_size")});
  source.count("layout.pp", {of_actor("megatron.pipeline_model_parallel_size")});
  source.count("layout.virtual_stages", {of_actor("megatron.virtual_pipeline_model_parallel_size")});
  source.count("ring", {of_actor("megatron.context_parallel_size")});
  source.count("layout.ep", {of_actor("megatron.expert_model_parallel_size")});
  source.count("layout.expert_tp", {of_actor("megatron.expert_tensor_parallel_size")});
  source.draft.assume_flag("layout.sequence_parallel", source.draft.count("layout.tp", 1) > 1);
  source.word("layout.recompute", {of_actor("megatron.override_transformer_config.recompute_granularity")},
              {{"full", "full"}, {"selective", "attention"}});
  source.when("stack.offloads_for_rollout", "true", {of_actor("megatron.param_offload")});
  source.draft.assume_flag("stack.engine_sleeps", true);
}

void read_verl_fsdp(Source& source) {
  Draft& draft = source.draft;
  source.word("stack.fsdp_version", {of_actor("strategy")}, {{"fsdp", "1"}, {"fsdp2", "2"}});
  if (source.count("layout.shard_group", {of_actor("fsdp_config.fsdp_size")}))
    draft.assume("layout.strategy", "hsdp");
  draft.assume("layout.strategy", "fsdp");
  source.count("ulysses", {of_actor("ulysses_sequence_parallel_size"),
                           of_actor("fsdp_config.ulysses_sequence_parallel_size")});
  source.when("offload_weights", "host", {of_actor("fsdp_config.offload_policy")});
  const bool moves_model = source.is_on({of_actor("fsdp_config.param_offload")});
  if (source.is_on({of_actor("fsdp_config.optimizer_offload")}) && moves_model)
    draft.assume_flag("stack.offloads_for_rollout", true);
  source.truth("stack.reshard_after_forward", {of_actor("fsdp_config.reshard_after_forward")});
  read_dtype(source, {of_actor("fsdp_config.model_dtype")});
  draft.assume("weights", "fp32");
  source.word("compute", {of_actor("fsdp_config.dtype")}, {{"bfloat16", "bf16"}, {"float16", "fp16"}});
  const bool recomputes =
      source.flag({of_model("enable_gradient_checkpointing")}, "layout.recompute") != false;
  draft.assume("layout.recompute", recomputes ? "full" : "none");
  source.when("layout.offload_activations", "true", {of_model("enable_activation_offload")});
}

}  // namespace

void read_verl(Source& source) {
  Draft& draft = source.draft;
  // Its default is PPO, with a critic.
  const Value* estimator = source.take({"algorithm.adv_estimator"}, "training.task");
  if (draft.withheld({"training.task"}) == nullptr)
    state_task(draft, estimator != nullptr ? *estimator : scalar("ppo", source.document().origin));
  read_model_name(source, "model", {of_model("path")});
  read_data_file_name(draft, source.find("data.train_files"));
  read_verl_rollout(source);
  const bool is_megatron =
      source.choice({"model_engine", "config-name"}).find("megatron") != std::string::npos ||
      source.has(of_actor("megatron"));
  is_megatron ? read_verl_megatron(source) : read_verl_fsdp(source);
  read_verl_batches(source);
  source.take({of_rollout("dtype"), of_rollout("load_format"),
               of_rollout("log_prob_micro_batch_size_per_gpu"),
               "actor_rollout_ref.ref.log_prob_micro_batch_size_per_gpu", "defaults"});
  for (const char* name : {"config-dir", "config-path"}) source.pass_over(name);
  draft.assume("compute", "bf16");
  const bool removes_padding = source.flag({of_model("use_remove_padding")}, "training.batching") != false;
  draft.assume("training.batching", removes_padding ? "padding-free" : "max-length");
  source.when("training.fused_kernels", "true", {of_model("use_liger")});
  source.when("training.fused_loss", "true", {of_model("use_fused_kernels")});
  if (source.number({of_model("lora_rank"), of_model("lora.rank")}, "training.method").value_or(0) > 0) {
    const std::string rank = of_model(source.has(of_model("lora_rank")) ? "lora_rank" : "lora.rank");
    read_adapters(source, {rank, of_model("target_modules"), "", 0, "0", true}, 0);
  }
  source.count("training.steps", {"trainer.total_training_steps"}, kPositive);
  source.figure("epochs", {"trainer.total_epochs"}, kNotNegative);
  draft.assume("epochs", "30");
  read_with_default(source, "cluster.nodes", "trainer.nnodes", 1);
  read_with_default(source, "per_node", "trainer.n_gpus_per_node", 8);
}

}  // namespace meshplan::configs
