#include "planner/import/import.hpp"

#include <algorithm>

#include "base/documents/toml.hpp"
#include "base/files.hpp"
#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "model/readers/source.hpp"
#include "planner/export/plan_context.hpp"
#include "planner/import/draft.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;
using namespace configs;

bool read_config(const Value& document, Draft& draft) {
  Source source(document, draft);
  for (const auto reader :
       {read_workload, read_accelerate, read_automodel, read_torchtitan, read_trainer, read_deepspeed}) {
    if (!document.is_map() || !reader(source)) continue;
    source.list_unread();
    return true;
  }
  return false;
}

bool read_file(const fs::path& path, Draft& draft) {
  const std::string text = read_text(path);
  const std::string extension = fold(path.extension().string());
  if (extension == ".py") return false;
  if (extension == ".toml") return read_config(parse_toml(text, path.string()), draft);
  if (extension == ".json" || trim(text).starts_with('{'))
    return read_config(parse_json(text, path.string()), draft);
  if (extension == ".yaml" || extension == ".yml") return read_config(parse_yaml(text, path.string()), draft);
  return read_script(scalar(text, {path.string()}), draft);
}

// Reads a file that was not read before, or every file of a folder. Returns whether any was a config.
bool read_configs(const fs::path& path, Draft& draft) {
  std::error_code absent;
  bool known = false;
  if (fs::is_directory(path, absent)) {
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(path), {}))
      known = (fs::is_regular_file(file, absent) && read_configs(file, draft)) || known;
  } else if (draft.files.insert(fs::weakly_canonical(path, absent)).second) {
    known = read_file(path, draft);
    if (!known) draft.ignored.push_back(msg::ignored_file(path.string()));
  }
  return known;
}

// Reads a config that another holds or names. Returns false if its file is not found.
bool follow_reference(const Value& reference, Draft& draft) {
  if (reference.is_map()) {
    read_config(reference, draft);
    return true;
  }
  const fs::path name = read_string(reference);
  if (std::ranges::count(draft.files, name.filename(), &fs::path::filename) > 0) return true;
  const fs::path folder = fs::path(reference.origin.file).parent_path();
  std::error_code absent;
  for (const fs::path& path : {folder / name, name, folder / name.filename()}) {
    if (!fs::is_regular_file(path, absent)) continue;
    read_configs(path, draft);
    return true;
  }
  return false;
}

Count layers_of(const Draft& draft) {
  std::string preset = preset_of_hub_id(draft.text("model"));
  if (preset.empty()) preset = draft.text("model");
  const bool is_preset = std::ranges::count(preset_names(), preset) > 0;
  return draft.count("layers", is_preset ? read_model(scalar(preset, {}), 1).architecture->layers() : 0);
}

void settle_layout(Draft& draft) {
  for (const char* kind : {"ring", "ulysses"}) {
    if (draft.count(kind, 1) == 1) continue;
    draft.assume("layout.cp", draft.text(kind));
    draft.assume("layout.cp_kind", kind);
  }
  for (const char* key : {"layout.tp", "layout.pp", "layout.cp"}) draft.assume(key, "1");
  draft.assume("layout.strategy", "ddp", msg::assumed_unsharded);
  draft.assume("layout.recompute", "none", msg::assumed_off);
  const Count group = draft.count("shards", 0) * draft.count("layout.cp", 1);
  if (draft.text("layout.strategy") == "fsdp") {
    if (draft.has("sharding")) draft.insist("layout.strategy", scalar(draft.text("sharding"), {}));
    if (draft.count("replicas", 1) > 1)
      draft.insist("layout.strategy", scalar(group == 1 ? "ddp" : "hsdp", {}));
  }
  if (draft.text("layout.strategy") == "hsdp" && group > 0) draft.assume("layout.shard_group", group);
  const bool weights = draft.has("offload_weights") && draft.text("layout.strategy") != "zero1";
  draft.assume("layout.offload", weights ? "all" : (draft.has("offload_optimizer") ? "optimizer" : "none"));
  if (draft.text("offload_weights") == "nvme" || draft.text("offload_optimizer") == "nvme")
    draft.remarks.emplace_back(msg::remark_nvme);
  const Count stages = draft.count("layout.pp", 1);
  const Count slots = stages * draft.count("chunk_layers", 0);
  if (stages > 1 && slots > 0 && layers_of(draft) > 0)
    draft.assume("layout.virtual_stages", ceil_div(layers_of(draft), slots));
  if (stages > 1 && draft.text("layout.schedule") != "interleaved")
    draft.assume("layout.virtual_stages", "1");
}

void settle_precision(Draft& draft) {
  const std::string compute = draft.text(draft.has("compute") ? "compute" : "launched_with");
  if (compute.empty()) return;
  const std::string weights = draft.text("weights");
  const std::string strategy = draft.text("layout.strategy");
  const bool is_full = !draft.has("training.method") || draft.text("training.method") == "full";
  const bool has_half_weights = !weights.empty() && weights != "fp32";
  if (has_half_weights && (compute == "fp32" || (strategy == "ddp" && is_full))) {
    draft.assume("training.precision", weights, msg::assumed_half_weights);
  } else if (compute == "fp32") {
    draft.assume("training.precision", draft.has("tf32") ? "tf32" : "fp32");
  } else {
    draft.assume("training.precision", compute == "fp8" ? compute : compute + "-mixed",
                 draft.entries["compute"].reason);
  }
}

void settle_sizes(Draft& draft, const Catalogue& catalogue) {
  const Count replica =
      draft.count("layout.tp", 1) * draft.count("layout.pp", 1) * draft.count("layout.cp", 1);
  const std::string node = draft.text("cluster.node");
  const bool is_known = std::ranges::count(catalogue.node_names(), fold(node), fold) > 0;
  const Count per_node = draft.count("per_node", is_known ? catalogue.node(scalar(node, {})).gpus : 0);
  if (draft.count("shards", 0) > 0)
    draft.assume("cluster.gpus", replica * draft.count("shards", 1) * draft.count("replicas", 1));
  if (per_node > 0 && (draft.has("per_node") || draft.has("cluster.nodes")))
    draft.assume("cluster.gpus", per_node * draft.count("cluster.nodes", 1));
  const Count dp = draft.count("cluster.gpus", 0) / replica;
  const Count accumulation = draft.count("accumulation", 1);
  if (dp == 0) return;
  if (!draft.has("layout.micro_batch")) {
    if (const Count batch = draft.count("training.global_batch", 0); batch >= dp * accumulation)
      draft.assume("layout.micro_batch", batch / (dp * accumulation));
    return;
  }
  draft.assume("training.global_batch",
               dp * draft.count("rank_batch", draft.count("layout.micro_batch", 1) * accumulation));
}

void list_missing(const Draft& draft, Messages& missing) {
  const auto need = [&](const std::string& key, const Message& what) {
    if (!draft.has(key)) missing.push_back(msg::colon(key, what));
  };
  const bool has_shape = draft.has("model.layers");
  need(has_shape ? "model.vocab" : "model", has_shape ? msg::import_needs_vocab : msg::import_needs_model);
  need("cluster.node", msg::import_needs_node);
  need("cluster.gpus", msg::import_needs_gpu_count);
  need("training.seq_len", msg::import_needs_seq_len);
  need("training.global_batch", msg::import_needs_global_batch(draft.count("accumulation", 1)));
  need("layout.micro_batch", msg::import_needs_micro_batch);
  need("training.precision", msg::import_needs_precision);
}

void insist_on(const Value& known, Draft& draft) {
  if (known.kind == Value::Kind::scalar) draft.insist(known.path, known);
  for (const Value& item : known.items) insist_on(item, draft);
}

void write_job(const Draft& draft, Imported& result) {
  for (const std::string section : {"model", "training", "cluster", "layout"}) {
    for (auto [key, entry] : draft.entries) {
      const bool is_ours = key == "model" ? section == key : key.starts_with(section + ".");
      if (!is_ours || entry.value.text.empty() || (key.starts_with("model.") && draft.has("model"))) continue;
      if (!entry.reason.empty())
        result.assumed.push_back(msg::assumed_setting(key, entry.value.text, entry.reason));
      if (key == "training.lora.targets") {
        entry.value.kind = Value::Kind::list;
        for (const std::string& target : split(entry.value.text, ','))
          entry.value.items.push_back(scalar(target, {}));
      }
      result.job.set(key, entry.value);
    }
  }
}

}  // namespace

Imported import_configs(const std::vector<std::string>& paths, const Value& known,
                        const Catalogue& catalogue) {
  Draft draft;
  insist_on(known, draft);
  bool found = false;
  for (const std::string& path : paths) found = read_configs(path, draft) || found;
  if (!found) throw InputError({paths.front()}, {.reason = msg::unknown_config, .hint = msg::known_configs});
  Imported result;
  while (!draft.references.empty()) {
    const Value reference = draft.references.back();
    draft.references.pop_back();
    if (!follow_reference(reference, draft))
      result.missing.push_back(msg::import_needs_named_file(reference.text, reference.origin.file));
  }
  result.ignored = draft.ignored;
  if (draft.has("loop")) draft.assume("training.framework", draft.text("loop"), msg::assumed_from_auto);
  settle_layout(draft);
  settle_precision(draft);
  settle_sizes(draft, catalogue);
  write_job(draft, result);
  result.assumed.insert(result.assumed.end(), draft.remarks.begin(), draft.remarks.end());
  list_missing(draft, result.missing);
  return result;
}

}  // namespace meshplan
