// ms-swift 4.6 and its Megatron-SWIFT, whose defaults are in swift/arguments/ and swift/megatron/arguments/.
#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "planner/import/sharding.hpp"
#include "planner/import/tools.hpp"
#include "planner/import/trainer.hpp"

namespace meshplan::configs {
namespace {

// Without gradient_accumulation_steps it accumulates until a step has this many samples.
constexpr Count kSwiftBatch = 16;

void read_swift_rollout(Source& source) {
  Draft& draft = source.draft;
  read_rollout(source, "", "0.9");
  source.count("training.rollout.prompt_len", {"max_length"}, kSequenceRange);
  if (source.number({"sleep_level"}).value_or(0) > 0) draft.assume_flag("stack.engine_sleeps", true);
  const bool moves_model = source.is_on({"offload_model"});
  if (source.is_on({"offload_optimizer"}) && moves_model)
    draft.assume_flag("stack.offloads_for_rollout", true);
}

void read_swift_task(Source& source, const std::string& command) {
  Draft& draft = source.draft;
  if (command == "rlhf" || (command.empty() && source.has("rlhf_type"))) {
    if (const Value* type = source.take({"rlhf_type"}, "training.task")) state_task(draft, *type);
    draft.assume("training.task", "dpo", msg::assumed_trainer_default);
  }
  draft.assume("training.task", command == "pt" ? "pretrain" : "sft");
  const std::string task = draft.text("training.task");
  if (task == "dpo") draft.assume("training.reference", "model");
  if (task == "grpo") read_kl_weight(source, "beta", 1);
  if (task == "distill") read_model_name(source, "training.teacher", {"teacher_model"});
  // `lmbda` is the share of steps on which the student generates.
  const double generating = task == "distill" ? source.number({"lmbda"}).value_or(0.5) : 0;
  if (generating > 0 && generating < 1) source.approximate({"lmbda"}, msg::verbatim("1"));
  if (task == "grpo" || generating > 0) {
    read_swift_rollout(source);
  } else {
    source.count("training.seq_len", {"packing_length", "max_length"}, kSequenceRange);
  }
}

void read_swift_method(Source& source, const std::string& usual) {
  const Names names{"tuner_type", "train_type"};
  const std::string given = source.choice(names, "training.method");
  if ((given.empty() ? usual : given) == "full")
    return source.draft.state("training.method", "full", source.document());
  if (given.empty()) source.draft.remarks.push_back(msg::remark_lora_by_default("ms-swift"));
  if (!given.empty() && given != "lora") source.approximate(names, msg::verbatim("lora"));
  const auto bits = static_cast<Count>(source.number({"quant_bits"}, "training.method").value_or(0));
  if (bits > 0 && source.choice({"quant_method"}) != "bnb")
    source.approximate({"quant_method"}, msg::verbatim("bnb"));
  source.take({"bnb_4bit_use_double_quant"});
  read_adapters(source, {"lora_rank", "target_modules", "modules_to_save", 8, "0.05", true}, bits);
}

// Its `fsdp` names a config that holds both of Trainer's keys.
void read_swift_fsdp(Source& source) {
  read_nested(source, "fsdp", [](Source& inner) { read_fsdp_options(inner, 2); });
  if (source.has("fsdp") && !source.draft.has("layout.strategy"))
    source.draft.withhold("layout.strategy", msg::import_needs_named_file(source.find("fsdp")->text,
                                                                          source.document().origin.file));
}

void read_swift_job(Source& source, const std::string& command, const std::string& usual_method) {
  read_model_name(source, "model", {"model"});
  read_swift_task(source, command);
  read_swift_method(source, usual_method);
  read_data_file_name(source.draft, source.find("dataset"));
  const bool is_free = source.is_on({"padding_free"}, "training.batching");
  if (!source.when("training.batching", "packed", {"packing"}) && is_free)
    source.draft.assume("training.batching", "padding-free");
  read_dtype(source, {"torch_dtype"});
  read_nested(source, "ENV", [](Source& variables) {
    variables.count("per_node", {"NPROC_PER_NODE"}, kGpuRange);
    variables.count("cluster.nodes", {"NNODES"}, kGpuRange);
  });
}

}  // namespace

void read_swift(Source& source, const std::string& command) {
  Draft& draft = source.draft;
  read_swift_job(source, command, "lora");
  read_attention(source, {"attn_impl"});
  read_swift_fsdp(source);
  source.count("ulysses", {"sequence_parallel_size"});
  source.count("layout.tp", {"deepspeed_autotp_size"});
  if (source.choice({"optimizer"}).starts_with("muon")) draft.assume("training.optimizer", "muon");
  if (source.choice({"tuner_backend"}) == "unsloth") draft.assume("training.framework", "unsloth");
  // It loads the weights as the checkpoint has them, and those of today are bf16.
  draft.assume("weights", "bf16");
  if (draft.text("weights") != "bf16" && !source.has("bf16")) draft.assume("compute", "fp16");
  if (draft.text("training.task") != "grpo") draft.assume("least_batch", kSwiftBatch);
  read_training_arguments(
      source,
      {.micro_batch = 1, .epochs = 3, .recomputes = true, .is_bf16 = true, .fsdp_version = std::nullopt});
}

void read_megatron_swift(Source& source, const std::string& command) {
  Draft& draft = source.draft;
  read_swift_job(source, command, "full");
  source.figure("epochs", {"num_train_epochs"}, kNotNegative);
  if (!source.has("padding_free")) draft.assume("training.batching", "padding-free");
  if (!source.has("use_distributed_optimizer"))
    draft.assume("layout.strategy", "zero1", msg::assumed_trainer_default);
  if (!source.has("recompute_granularity"))
    draft.assume("layout.recompute", "attention", msg::assumed_trainer_default);
  if (!source.has("cross_entropy_loss_fusion")) draft.assume_flag("training.fused_loss", true);
  draft.assume("layout.expert_tp", 1);
  draft.assume("compute", "bf16", msg::assumed_bf16);
  read_megatron(source);
  draft.assume("layout.micro_batch", 1, msg::assumed_trainer_default);
  draft.assume("training.global_batch", kSwiftBatch, msg::assumed_trainer_default);
}

}  // namespace meshplan::configs
