#include "planner/import/tools.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace meshplan::configs {
namespace {

struct TaskWords {
  std::string_view words;
  TaskKind task;
  bool lacks_reference = false;
};

// Methods that differ only in their loss or their advantages run the same passes.
constexpr auto kTaskWords = std::to_array<TaskWords>({
    {"sft", TaskKind::sft},
    {"pt pretrain", TaskKind::pretrain},
    {"dpo ipo mpo", TaskKind::dpo},
    {"orpo simpo cpo", TaskKind::dpo, true},
    {"rm reward rewardmodeling", TaskKind::reward},
    {"gkd distill distillation", TaskKind::distill},
    {"grpo gspo gdpo gpg rloo grpopassk grpovectorized rloovectorized reinforceplusplus "
     "reinforceplusplusbaseline "
     "opo",
     TaskKind::grpo},
});

}  // namespace

void state_task(Draft& draft, const Value& name) {
  const auto* found = std::ranges::find_if(kTaskWords, [&](const TaskWords& row) {
    return std::ranges::count(split(row.words, ' '), fold(name.text)) > 0;
  });
  if (found == kTaskWords.end()) name.refuse(msg::import_unknown_task, msg::import_known_tasks);
  draft.state("training.task", std::string(name_of(found->task)), name);
  if (found->lacks_reference) draft.state("training.reference", "none", name);
}

std::optional<Tool> tool_of(const Value& config) {
  Draft unused;
  const Source keys(config, unused);
  if (!config.is_map()) return std::nullopt;
  if (keys.has("actor_rollout_ref")) return Tool::verl;
  if (keys.has("step_scheduler")) return Tool::automodel;
  if (keys.has_any({"model.flavor", "parallelism.data_parallel_shard_degree"})) return Tool::torchtitan;
  if (keys.has("base_model") && keys.has_any({"datasets", "pretraining_dataset", "sequence_len", "adapter"}))
    return Tool::axolotl;
  if (keys.has("model_name_or_path") &&
      keys.has_any({"stage", "finetuning_type", "cutoff_len", "lora_target", "dataset_dir"}))
    return Tool::llamafactory;
  const bool splits = keys.has_any({"tensor_model_parallel_size", "pipeline_model_parallel_size"});
  const Value* model = keys.find("model");
  const bool names_model = model != nullptr && !model->is_map();
  if (names_model && keys.has_any({"dataset", "cached_dataset"}) && keys.has("global_batch_size") &&
      !keys.has("seq_length"))
    return Tool::megatron_swift;
  if (splits || keys.has("num_attention_heads")) return Tool::megatron;
  if (names_model && keys.has_any({"tuner_type", "train_type", "rlhf_type", "attn_impl"})) return Tool::swift;
  if (names_model && keys.has("dataset") && keys.has("per_device_train_batch_size")) return Tool::swift;
  if (keys.has("model_name_or_path")) {
    if (keys.has("template")) return keys.has("dataset") ? std::optional(Tool::llamafactory) : std::nullopt;
    if (keys.has_any({"block_size", "train_file", "data_path", "model_max_length"}))
      return Tool::transformers;
    if (keys.has_any({"dataset_name", "datasets", "dataset_mixer", "dataset_mixture", "use_peft", "packing",
                      "max_length", "max_seq_length", "num_generations", "dataset_text_field"}))
      return Tool::trl;
  }
  return keys.has("per_device_train_batch_size") ? std::optional(Tool::transformers) : std::nullopt;
}

void read_tool(Tool tool, const std::string& command, Source& source) {
  source.draft.state("tool", std::string(name_of(tool)), source.document());
  switch (tool) {
    case Tool::transformers: read_transformers(source); break;
    case Tool::trl: read_trl(source, command); break;
    case Tool::axolotl: read_axolotl(source); break;
    case Tool::llamafactory: read_llamafactory(source); break;
    case Tool::swift: read_swift(source, command); break;
    case Tool::megatron_swift: read_megatron_swift(source, command); break;
    case Tool::verl: read_verl(source); break;
    case Tool::megatron: read_megatron(source); break;
    case Tool::torchtitan: read_torchtitan(source); break;
    case Tool::automodel: read_automodel(source); break;
  }
  source.draft.assume("training.framework",
                      tool == Tool::megatron_swift ? "megatron" : std::string(name_of(tool)));
}

}  // namespace meshplan::configs
