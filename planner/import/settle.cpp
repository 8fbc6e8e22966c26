#include "planner/import/settle.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/readers/source.hpp"
#include "model/training/framework.hpp"
#include "planner/targets/plan_context.hpp"

namespace meshplan::configs {
namespace {

Count layers_of(const Draft& draft) {
  std::string preset = preset_of_hub_id(draft.text("model"));
  if (preset.empty()) preset = draft.text("model");
  const bool is_preset = std::ranges::count(preset_names(), preset) > 0;
  return draft.count("layers", is_preset ? read_model(scalar(preset, {}), 1).architecture->layers() : 0);
}

// A key is as unknown as any that it follows from.
void inherit_doubt(Draft& draft, const std::string& key, Names from) {
  if (const Draft::Entry* open = draft.withheld(from); open != nullptr && !draft.has(key))
    draft.withhold(key, open->reason);
}

// The variables of an export tell what a script of the user's own is to do. A tool with a program of its own
// obeys only its files, which may have been edited since.
void settle_exported(Draft& draft) {
  const bool has_program = draft.has("tool") && draft.text("tool") != "transformers";
  for (const auto& [key, value] : draft.exported) {
    const bool is_beyond_files =
        key == "model" || key == "cluster.node" || key == "training.framework" || key == "training.tokens" ||
        key == "training.samples" || key == "training.epochs" || key == "training.lengths" ||
        (key == "training.task" &&
         (!draft.has(key) || draft.text(key) == "sft" || draft.text(key) == "pretrain"));
    const bool is_stated = draft.has(key) && draft.entries[key].strength == Draft::Entry::Strength::stated;
    const bool follows = key == "training.global_batch" && draft.has("tool");
    if (is_beyond_files || (!has_program && !is_stated && !follows)) draft.insist(key, value);
  }
}

void settle_layout(Draft& draft) {
  for (const char* kind : {"ring", "ulysses"}) {
    if (draft.count(kind, 1) == 1) continue;
    draft.assume("layout.cp", draft.text(kind));
    draft.assume("layout.cp_kind", kind);
  }
  inherit_doubt(draft, "layout.cp", {"ring", "ulysses"});
  for (const char* key : {"layout.tp", "layout.pp", "layout.cp"}) draft.assume(key, "1");
  if (draft.has("lost_config") && !draft.has("layout.strategy"))
    draft.withhold("layout.strategy", draft.entries["lost_config"].reason);
  if (draft.has("usual_strategy")) draft.assume("layout.strategy", draft.text("usual_strategy"));
  draft.assume("layout.strategy", "ddp", msg::assumed_unsharded);
  draft.assume("layout.recompute", "none", msg::assumed_off);
  const Count group = draft.count("shards", 0) * draft.count("layout.cp", 1);
  if (draft.text("layout.strategy") == "fsdp") {
    if (draft.has("sharding")) draft.replace("layout.strategy", draft.text("sharding"));
    if (draft.count("replicas", 1) > 1) draft.replace("layout.strategy", group == 1 ? "ddp" : "hsdp");
  }
  if (draft.text("layout.strategy") == "hsdp" && group > 0) draft.assume("layout.shard_group", group);
  inherit_doubt(draft, "layout.offload", {"offload_weights", "offload_optimizer"});
  const bool weights = draft.has("offload_weights") && draft.text("layout.strategy") != "zero1";
  draft.assume("layout.offload", weights ? "all" : (draft.has("offload_optimizer") ? "optimizer" : "none"));
  if (draft.text("offload_weights") == "nvme" || draft.text("offload_optimizer") == "nvme")
    draft.not_understood.emplace_back(msg::remark_nvme);
}

void settle_pipeline(Draft& draft) {
  const Count stages = draft.count("layout.pp", 1);
  const Count slots = stages * draft.count("chunk_layers", 0);
  if (stages > 1 && slots > 0 && layers_of(draft) > 0)
    draft.assume("layout.virtual_stages", ceil_div(layers_of(draft), slots));
  if (stages == 1) draft.entries.erase("layout.virtual_stages");
  const std::string schedule = draft.text("layout.schedule");
  // PyTorch's schedules for several chunks give a stage two by default.
  if (stages > 1 && schedule != "interleaved")
    draft.assume("layout.virtual_stages",
                 schedule == "zero-bubble" || schedule == "zbv" || schedule == "dualpipev" ? "2" : "1");
}

void settle_precision(Draft& draft) {
  inherit_doubt(draft, "training.precision", {"compute", "weights"});
  std::string compute;
  for (const char* key : {"usual_compute", "launched_with", "compute"})
    compute = draft.has(key) ? draft.text(key) : compute;
  if (compute.empty()) return;
  const std::string weights = draft.text("weights");
  const std::string strategy = draft.text("layout.strategy");
  const bool is_full = !draft.has("training.method") || draft.text("training.method") == "full";
  const bool has_half_weights = !weights.empty() && weights != "fp32";
  const bool is_megatron = draft.text("training.framework") == "megatron";
  if (has_half_weights && !is_megatron && (compute == "fp32" || (strategy == "ddp" && is_full))) {
    draft.assume("training.precision", weights, msg::assumed_half_weights);
  } else if (compute == "fp32") {
    draft.assume("training.precision", draft.has("tf32") ? "tf32" : "fp32");
  } else {
    draft.assume("training.precision", compute == "fp8" ? compute : compute + "-mixed",
                 draft.entries["compute"].reason);
  }
  // DeepSpeed casts frozen weights too.
  if (weights == "fp32" && compute != "fp32" && draft.text("training.method") == "lora" &&
      !strategy.starts_with("zero"))
    draft.assume("training.base_dtype", "fp32", msg::assumed_wide_weights);
}

void settle_lengths(Draft& draft) {
  const Count completion = draft.count("training.rollout.completion_len", 0);
  inherit_doubt(draft, "training.seq_len",
                {"training.rollout.completion_len", "training.rollout.prompt_len"});
  if (completion > 0 && draft.has("training.rollout.prompt_len"))
    draft.assume("training.seq_len", completion + draft.count("training.rollout.prompt_len", 0));
  if (completion > 0 && draft.count("context", 0) > completion)
    draft.assume("training.seq_len", draft.text("context"));
  if (draft.has("training.tokens") || draft.has("training.samples")) draft.entries.erase("training.steps");
  if (!draft.has("data_file") || !draft.exported.empty()) return;
  draft.assume("training.lengths", draft.text("data_file"));
  if (!draft.has("training.steps")) draft.assume("training.epochs", draft.text("epochs"));
}

void settle_cluster(Draft& draft, const Catalogue& catalogue, Count replica) {
  const std::string node = draft.text("cluster.node");
  const bool is_known = std::ranges::count(catalogue.node_names(), fold(node), fold) > 0;
  if (draft.count("shards", 0) > 0)
    draft.assume("cluster.gpus", replica * draft.count("shards", 1) * draft.count("replicas", 1));
  if (!draft.has("cluster.gpus") && draft.has("slurm_nodes"))
    draft.assume("cluster.nodes", draft.text("slurm_nodes"));
  inherit_doubt(draft, "cluster.gpus", {"cluster.nodes"});
  Count per_node = draft.count("per_node", draft.count("visible", draft.count("slurm_gpus", 0)));
  if (per_node == 0) inherit_doubt(draft, "cluster.gpus", {"per_node"});
  if (per_node == 0 && is_known && (draft.has("cluster.nodes") || draft.has("takes_every_gpu")))
    per_node = catalogue.node(scalar(node, {})).gpus;
  if (per_node > 0) draft.assume("cluster.gpus", per_node * draft.count("cluster.nodes", 1));
  // A job fills each node before it takes another.
  const Count nodes = draft.count("cluster.nodes", 0);
  const Count gpus = draft.count("cluster.gpus", 0);
  if (!is_known || nodes == 0 || gpus == 0 || gpus == nodes * catalogue.node(scalar(node, {})).gpus) return;
  if (nodes > 1 && draft.entries["cluster.gpus"].strength != Draft::Entry::Strength::insisted)
    draft.not_understood.push_back(msg::import_partial_nodes(gpus, nodes));
  draft.entries.erase("cluster.nodes");
}

// The largest micro-batch within a count of tokens that divides a rank's share of the batch.
void settle_token_batches(Draft& draft, Count dp) {
  const Count tokens = draft.count("micro_tokens", 0) * draft.count("layout.cp", 1);
  const Count share = draft.count("training.global_batch", 0) / dp;
  if (tokens == 0 || share == 0 || !draft.has("training.seq_len")) return;
  Count batch = std::clamp<Count>(tokens / draft.count("training.seq_len", 1), 1, share);
  while (share % batch != 0) --batch;
  draft.assume("layout.micro_batch", batch, msg::assumed_token_budget);
}

void settle_batches(Draft& draft, Count dp) {
  inherit_doubt(draft, "training.global_batch",
                {"accumulation", "layout.micro_batch", "cluster.gpus", "layout.tp", "layout.pp", "layout.cp",
                 "ring", "ulysses"});
  if (dp == 0) return;
  settle_token_batches(draft, dp);
  const Count micro_batch = draft.count("layout.micro_batch", 0);
  if (draft.has("least_batch") && micro_batch > 0)
    draft.assume("accumulation",
                 ceil_div(draft.count("least_batch", 1), micro_batch * draft.count("cluster.gpus", 1)));
  const Count accumulation = draft.count("accumulation", draft.count("launched_accumulation", 1));
  if (micro_batch > 0)
    return draft.assume("training.global_batch", dp * draft.count("rank_batch", micro_batch * accumulation));
  if (const Count batch = draft.count("training.global_batch", 0);
      batch >= dp * accumulation && draft.text("tool") != "verl")
    draft.assume("layout.micro_batch", batch / (dp * accumulation));
}

// A job's cluster counts the server's GPUs with the trainer's.
void settle_server(Draft& draft) {
  if (draft.text("training.rollout.engine") != "server") return;
  if (!draft.has("server_gpus") || !draft.has("cluster.gpus"))
    return draft.withhold("training.rollout.gpus", msg::import_needs_server);
  draft.assume("training.rollout.gpus", draft.text("server_gpus"));
  draft.entries.erase("cluster.nodes");
  draft.replace("cluster.gpus",
                std::to_string(draft.count("cluster.gpus", 0) + draft.count("server_gpus", 0)));
}

void settle_stack(Draft& draft) {
  if (parse_number(draft.text("lora_dropout")) > 0)
    draft.assume("training.lora.dropout", draft.text("lora_dropout"));
  if (draft.count("cluster.gpus", 1) > 1) draft.assume("training.allocator", draft.text("allocator_of_many"));
  const std::string strategy = draft.text("layout.strategy");
  if (strategy == "fsdp" || strategy == "hsdp") draft.assume("stack.reentrant", draft.text("reentrant"));
  if (draft.text("layout.recompute") == "full" || !draft.has("layout.offload_activations")) return;
  draft.entries.erase("layout.offload_activations");
  draft.not_understood.emplace_back(msg::import_offload_alone);
}

// An export's files spell out what its job left to the framework.
void leave_defaults_out(Draft& draft) {
  if (draft.exported.empty() || !draft.has("layout.strategy") ||
      std::ranges::count(framework_names(), draft.text("training.framework")) == 0)
    return;
  const auto framework = read_framework(draft.entries["training.framework"].value);
  const Stack& usual =
      framework->strategies[read_enum<Strategy>(draft.entries["layout.strategy"].value)].stack;
  const bool fills_rows = draft.has("training.tokens") && !draft.has("training.lengths");
  const std::map<std::string, std::string> defaults{
      {"training.task", "sft"},
      {"training.reference", draft.text("training.task") == "dpo" ? "model" : "none"},
      {"training.allocator", std::string(name_of(usual.allocator))},
      {"training.batching",
       std::string(name_of(usual.batching.value_or(fills_rows ? Batching::packed : Batching::padded)))},
      {"stack.fsdp_version", std::to_string(usual.fsdp_version)},
      {"stack.reentrant", "false"},
      {"stack.reshard_after_forward", "true"}};
  for (const auto& [key, value] : defaults) {
    if (draft.text(key) == value && (key == "training.task" || !draft.exported.contains(key)))
      draft.entries.erase(key);
  }
}

}  // namespace

void settle(Draft& draft, const Catalogue& catalogue) {
  settle_exported(draft);
  if (draft.has("loop")) draft.assume("training.framework", draft.text("loop"), msg::assumed_from_auto);
  settle_layout(draft);
  settle_pipeline(draft);
  settle_precision(draft);
  settle_lengths(draft);
  const Count replica =
      draft.count("layout.tp", 1) * draft.count("layout.pp", 1) * draft.count("layout.cp", 1);
  settle_cluster(draft, catalogue, replica);
  settle_batches(draft, draft.count("cluster.gpus", 0) / replica);
  settle_stack(draft);
  settle_server(draft);
  leave_defaults_out(draft);
}

}  // namespace meshplan::configs
