// TRL 1.20, whose defaults are in trl/trainer/*_config.py.
#include "base/text.hpp"
#include "planner/import/sharding.hpp"
#include "planner/import/tools.hpp"
#include "planner/import/trainer.hpp"

namespace meshplan::configs {
namespace {

// A file does not say which command takes it, but each command refuses the keys of the others.
void read_trl_task(Source& source, const std::string& command) {
  Draft& draft = source.draft;
  const Origin& origin = source.document().origin;
  if (!command.empty()) return state_task(draft, scalar(command, origin));
  if (source.has_any({"desirable_weight", "undesirable_weight"})) state_task(draft, scalar("kto", origin));
  if (source.has("teacher_model_name_or_path")) draft.assume("training.task", "distill");
  if (source.has_any({"num_generations", "max_completion_length", "reward_funcs", "use_vllm"}))
    draft.assume("training.task", "grpo");
  const std::string loss = source.choice({"loss_type"});
  if (source.has_any({"beta", "precompute_ref_log_probs", "max_prompt_length", "label_smoothing"}) ||
      loss == "sigmoid" || loss == "ipo" || loss == "hinge")
    draft.assume("training.task", "dpo");
  if (source.has("center_rewards_coefficient") || source.choice({"lora_task_type"}) == "seqcls")
    draft.assume("training.task", "reward");
  if (source.has_any({"packing", "dataset_text_field", "assistant_only_loss", "completion_only_loss"}))
    draft.assume("training.task", "sft");
  const std::string file = fold(std::filesystem::path(origin.file).stem().string());
  for (const char* task : {"dpo", "grpo", "reward", "sft"}) {
    if (file.find(task) != std::string::npos)
      draft.assume("training.task", task, msg::assumed_from_file_name);
  }
  draft.assume("training.task", "sft", msg::assumed_no_other_task);
}

void read_trl_batching(Source& source) {
  Draft& draft = source.draft;
  if (source.when("training.batching", "packed", {"packing"}))
    source.take({"packing_strategy", "padding_free"});
  // The other trainers turn it off.
  if (!draft.has("training.batching") && draft.text("training.task") == "sft")
    source.when("training.batching", "padding-free", {"padding_free"});
  source.count("pad_to", {"pad_to_multiple_of"}, kSequenceRange);
  if (draft.has("pad_to") && draft.text("pad_to") == draft.text("training.seq_len")) {
    draft.assume("training.batching", "max-length");
  } else if (draft.has("pad_to")) {
    draft.assume("training.pad_to_multiple_of", draft.text("pad_to"));
  }
}

}  // namespace

void read_trl(Source& source, const std::string& command) {
  Draft& draft = source.draft;
  read_trl_task(source, command);
  const std::string task = draft.text("training.task");
  read_model_name(source, "model", {"model_name_or_path"});
  if (const Value* sets = source.find("datasets"); sets != nullptr && sets->items.size() == 1)
    read_data_file_name(draft, sets->items.front().find("data_files"));
  if (task == "grpo" || task == "distill") {
    read_rollout(source, "", "0.3");
    source.count("training.rollout.prompt_len", {"max_prompt_length"}, kSequenceRange);
    if (task == "grpo") read_kl_weight(source, "beta", command == "rloo" ? 1 : 0);
    read_model_name(source, "training.teacher", {"teacher_model_name_or_path"});
  } else {
    source.count("training.seq_len", {"max_length", "max_seq_length"}, kSequenceRange);
    draft.assume("training.seq_len", "1024", msg::assumed_trainer_default);
  }
  read_trl_batching(source);
  if (task == "dpo") {
    source.when("training.reference", "precomputed", {"precompute_ref_log_probs"});
    draft.assume("training.reference", "model");
  }
  source.take({"teacher_model_init_kwargs.dtype"});
  read_dtype(source, {"dtype", "torch_dtype"});
  if (!source.has_any({"dtype", "torch_dtype"})) draft.assume("weights", "fp32");
  read_attention(source, {"attn_implementation"});
  const bool in_4_bits = source.is_on({"load_in_4bit"}, "training.method");
  const bool in_8_bits = source.is_on({"load_in_8bit"}, "training.method");
  if (source.is_on({"use_peft"}, "training.method")) {
    if (source.flag({"disable_dropout"}).value_or(task == "dpo" || task == "reward"))
      draft.insist("lora_dropout", scalar("0", {}));
    read_adapters(source, {"lora_r", "lora_target_modules", "lora_modules_to_save", 16, "0.05"},
                  in_4_bits ? 4 : (in_8_bits ? 8 : 0));
  }
  source.take({"lora_task_type", "use_bnb_nested_quant"});
  // Its trainers take the loss in tiles, with or without Liger.
  draft.assume_flag("training.fused_loss", true);
  read_training_arguments(source, {.micro_batch = 8, .epochs = 3, .recomputes = true, .is_bf16 = true});
  if (source.has_any({"accelerate_config", "num_processes"})) read_accelerate_arguments(source);
}

}  // namespace meshplan::configs
