// Axolotl 0.19, whose defaults are in axolotl/utils/schemas/.
#include <algorithm>

#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "planner/import/tools.hpp"
#include "planner/import/trainer.hpp"

namespace meshplan::configs {
namespace {

void read_axolotl_task(Source& source) {
  Draft& draft = source.draft;
  if (const Value* task = source.take({"rl"}, "training.task")) state_task(draft, *task);
  source.when("training.task", "reward", {"reward_model"});
  draft.assume("training.task", source.has("pretraining_dataset") ? "pretrain" : "sft");
  if (draft.text("training.task") == "reward") source.take({"num_labels"});
  if (draft.text("training.task") == "dpo" && !draft.has("training.reference")) {
    source.when("training.reference", "precomputed", {"precompute_ref_log_probs"});
    draft.assume("training.reference", "model");
  }
  if (draft.text("training.task") != "grpo") return;
  if (source.is_on({"trl.use_vllm"})) draft.assume("training.rollout.engine", "server");
  read_rollout(source, "trl.", "0.9");
  read_kl_weight(source, "trl.beta", 0);
}

// A key of a plugin does nothing unless the plugin is listed.
void read_plugins(Source& source) {
  Draft& draft = source.draft;
  for (const std::string& plugin : source.list({"plugins"})) {
    if (plugin.ends_with("CutCrossEntropyPlugin")) {
      if (source.flag({"cut_cross_entropy"}) != false) draft.assume_flag("training.fused_loss", true);
    } else if (plugin.ends_with("LigerPlugin")) {
      source.when("training.fused_loss", "true", {"liger_fused_linear_cross_entropy"});
      const bool norm = source.is_on({"liger_rms_norm", "liger_layer_norm"});
      const bool rope = source.is_on({"liger_rope"});
      const bool gate = source.is_on({"liger_glu_activation"});
      if (norm || rope || gate) draft.assume_flag("training.fused_kernels", true);
      if ((norm || rope || gate) && !(norm && rope && gate))
        draft.assume("stack.fuses", std::string(norm ? "norm," : "") + (rope ? "rope," : "") +
                                        (gate ? "gate," : "") + "lora");
    } else if (!plugin.ends_with("SwanLabPlugin") && !plugin.ends_with("ExpertParallelPlugin")) {
      source.approximate({"plugins"}, msg::instead_without(plugin));
    }
  }
  source.when("training.fused_loss", "true", {"chunked_cross_entropy"});
}

void read_axolotl_adapters(Source& source) {
  const std::string adapter = source.choice({"adapter"}, "training.method");
  const bool in_4_bits = source.is_on({"load_in_4bit"}, "training.method") || source.is_on({"gptq"});
  const bool in_8_bits = source.is_on({"load_in_8bit"}, "training.method");
  if (adapter.empty()) return;
  if (adapter != "lora" && adapter != "qlora") source.approximate({"adapter"}, msg::verbatim("lora"));
  const bool adapts_all = source.is_on({"lora_target_linear"});
  if (adapts_all) source.pass_over("lora_target_modules");
  read_adapters(
      source, {"lora_r", adapts_all ? "" : "lora_target_modules", "lora_modules_to_save", 8, "0", adapts_all},
      in_4_bits || adapter == "qlora" ? 4 : (in_8_bits ? 8 : 0));
  source.truth("training.lora.quantize_experts", {"quantize_moe_experts"});
  if (source.take({"lora_target_parameters"}) != nullptr)
    source.draft.assume_flag("training.lora.experts", true);
  // The profile has these kernels on.
  for (const char* name : {"lora_mlp_kernel", "lora_qkv_kernel", "lora_o_kernel"}) {
    if (source.flag({name}) == false) source.approximate({name}, msg::verbatim("true"));
  }
}

}  // namespace

void read_axolotl(Source& source) {
  Draft& draft = source.draft;
  read_model_name(source, "model", {"base_model"});
  read_axolotl_task(source);
  if (const Value* sets = source.find("datasets"); sets != nullptr && sets->items.size() == 1)
    read_data_file_name(draft, sets->items.front().find("path"));
  source.count("training.seq_len", {"sequence_len"}, kSequenceRange);
  draft.assume("training.seq_len", "512", msg::assumed_trainer_default);
  const bool pads = source.flag({"pad_to_sequence_len"}).value_or(draft.text("training.task") == "reward");
  source.when("training.batching", "packed", {"sample_packing"}) ||
      source.when("training.batching", "padding-free", {"batch_flattening"});
  if (pads) draft.assume("training.batching", "max-length");
  source.count("layout.micro_batch", {"micro_batch_size"});
  source.count("rank_batch", {"batch_size"});
  read_optimizer(source, {"optimizer"});
  read_attention(source, {"attn_implementation"});
  if (!draft.has("training.attention")) source.when("training.attention", "flash2", {"flash_attention"});
  source.take({"sdp_attention", "flash_attention"});
  read_axolotl_adapters(source);
  read_plugins(source);
  read_training_arguments(source, {.micro_batch = 1, .epochs = 1, .is_bf16 = true, .fsdp_version = 1});
  draft.assume("weights", draft.text("compute"));
  source.count("replicas", {"dp_replicate_size"});
  source.count("shards", {"dp_shard_size"});
  source.count("layout.tp", {"tensor_parallel_size"});
  source.count("ring", {"context_parallel_size", "sequence_parallel_degree"});
  source.count("layout.ep", {"expert_parallel_size"});
  draft.assume_flag("takes_every_gpu", true);
}

}  // namespace meshplan::configs
