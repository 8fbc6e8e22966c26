// LLaMA-Factory 0.9.5, whose defaults are in llamafactory/hparams/.
#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "planner/import/tools.hpp"
#include "planner/import/trainer.hpp"

namespace meshplan::configs {
namespace {

void read_factory_task(Source& source) {
  Draft& draft = source.draft;
  if (const Value* stage = source.take({"stage"}, "training.task")) state_task(draft, *stage);
  draft.assume("training.task", "sft", msg::assumed_trainer_default);
  if (draft.text("training.task") != "dpo") return;
  const std::string loss = source.choice({"pref_loss"}, "training.reference");
  draft.assume("training.reference", loss == "orpo" || loss == "simpo" ? "none" : "model");
}

void read_factory_method(Source& source) {
  const std::string type = source.choice({"finetuning_type"}, "training.method");
  if (type == "freeze") source.approximate({"finetuning_type"}, msg::instead_full);
  if (type == "oft") source.approximate({"finetuning_type"}, msg::verbatim("lora"));
  if (type == "full" || type == "freeze")
    return source.draft.state("training.method", "full", source.document());
  if (type.empty()) source.draft.remarks.push_back(msg::remark_lora_by_default("LLaMA-Factory"));
  const auto bits = static_cast<Count>(source.number({"quantization_bit"}, "training.method").value_or(0));
  const std::string library = source.choice({"quantization_method"});
  if (bits > 0 && !library.empty() && library != "bnb" && library != "bitsandbytes")
    source.approximate({"quantization_method"}, msg::verbatim("bnb"));
  read_adapters(source, {"lora_rank", "lora_target", "additional_target", 8, "0", true}, bits);
}

// `dataset` names an entry of dataset_info.json.
void read_factory_data(Source& source) {
  const Value* name = source.find("dataset");
  const Value* folder = source.find("dataset_dir");
  if (name == nullptr) return;
  const std::filesystem::path data = folder != nullptr ? folder->text : "data";
  const std::optional<Value> index =
      source.draft.files.claim(scalar(data / "dataset_info.json", name->origin), "");
  const Value* entry = index ? index->find(name->text) : nullptr;
  const Value* file = entry != nullptr ? entry->find("file_name") : nullptr;
  if (file == nullptr || source.has("max_samples")) return;
  const Value path = scalar(data / file->text, name->origin);
  read_data_file_name(source.draft, &path);
}

}  // namespace

void read_llamafactory(Source& source) {
  Draft& draft = source.draft;
  read_model_name(source, "model", {"model_name_or_path"});
  read_factory_task(source);
  read_factory_method(source);
  read_factory_data(source);
  source.count("training.seq_len", {"cutoff_len"}, kSequenceRange);
  draft.assume("training.seq_len", "2048", msg::assumed_trainer_default);
  const bool is_neat = source.is_on({"neat_packing"}, "training.batching");
  if (source.flag({"packing"}, "training.batching").value_or(draft.text("training.task") == "pretrain") ||
      is_neat)
    draft.assume("training.batching", "packed");
  read_attention(source, {"flash_attn"});
  if (source.when("training.precision", "bf16", {"pure_bf16"})) draft.assume("compute", "bf16");
  source.when("training.optimizer", "muon", {"use_muon"});
  source.when("training.framework", "unsloth", {"use_unsloth"});
  source.when("layout.offload_activations", "true", {"use_unsloth_gc"});
  source.truth("reentrant", {"use_reentrant_gc"});
  // It turns checkpointing on itself, whatever Trainer's own argument says.
  if (!source.is_on({"disable_gradient_checkpointing"}, "layout.recompute"))
    draft.assume("layout.recompute", "full", msg::assumed_default_of("LLaMA-Factory"));
  read_training_arguments(source, {.micro_batch = 8, .epochs = 3});
  draft.assume_flag("takes_every_gpu", true);
}

}  // namespace meshplan::configs
