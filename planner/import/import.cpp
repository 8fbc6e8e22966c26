#include "planner/import/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "base/documents/toml.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "model/readers/source.hpp"
#include "planner/export/template_context.hpp"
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

class Reader {
 public:
  explicit Reader(Draft& draft) : draft_(draft) {}

  void read(const fs::path& path) {
    std::error_code absent;
    if (fs::is_directory(path, absent)) {
      for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(path), {})) {
        if (fs::is_regular_file(file, absent)) read(file);
      }
    } else if (seen_.insert(fs::weakly_canonical(path, absent)).second) {
      const bool known = read_file(path, draft_);
      any_ = any_ || known;
      if (!known) draft_.ignored.push_back(path.string() + ": the whole file");
    }
  }

  // Returns those that were not found.
  std::vector<std::string> follow_references() {
    std::vector<std::string> lost;
    while (!draft_.references.empty()) {
      const Value reference = draft_.references.back();
      draft_.references.pop_back();
      if (reference.is_map()) {
        read_config(reference, draft_);
      } else if (!follow(reference)) {
        lost.push_back(
            fmt::format("{}: {} names it, and it was not found", reference.text, reference.origin.file));
      }
    }
    return lost;
  }

  [[nodiscard]] bool found_any() const { return any_; }

 private:
  bool follow(const Value& reference) {
    const fs::path name = read_string(reference);
    if (std::ranges::count(seen_, name.filename(), &fs::path::filename) > 0) return true;
    const fs::path folder = fs::path(reference.origin.file).parent_path();
    std::error_code absent;
    for (const fs::path& path : {folder / name, name, folder / name.filename()}) {
      if (!fs::is_regular_file(path, absent)) continue;
      read(path);
      return true;
    }
    return false;
  }

  Draft& draft_;
  std::set<fs::path> seen_;
  bool any_ = false;
};

void put(Draft& draft, const std::string& key, const std::string& text) {
  Draft::Entry& entry = draft.entries[key];
  if (entry.strength != Draft::Entry::Strength::insisted) entry = {scalar(text, {})};
}

Count layers_of(const Draft& draft) {
  const std::string preset = preset_of_hub_id(draft.text("model")).empty()
                                 ? draft.text("model")
                                 : preset_of_hub_id(draft.text("model"));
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
  draft.assume("layout.strategy", "ddp", "no file shards anything");
  draft.assume("layout.recompute", "none", "no file turns it on");
  const Count group = draft.count("shards", 0) * draft.count("layout.cp", 1);
  if (draft.text("layout.strategy") == "fsdp") {
    if (draft.count("replicas", 1) > 1) put(draft, "layout.strategy", group == 1 ? "ddp" : "hsdp");
    if (!draft.text("sharding").empty()) put(draft, "layout.strategy", draft.text("sharding"));
  }
  if (draft.text("layout.strategy") == "hsdp" && group > 0)
    draft.assume("layout.shard_group", std::to_string(group));
  const bool weights = !draft.text("offload_weights").empty() && draft.text("layout.strategy") != "zero1";
  draft.assume("layout.offload",
               weights ? "all" : (draft.text("offload_optimizer").empty() ? "none" : "optimizer"));
  if (draft.text("offload_weights") == "nvme" || draft.text("offload_optimizer") == "nvme")
    draft.remarks.emplace_back("Offload to NVMe is planned as offload to host memory.");
  const Count stages = draft.count("layout.pp", 1);
  const Count slots = stages * draft.count("chunk_layers", 0);
  if (stages > 1 && slots > 0 && layers_of(draft) > 0)
    draft.assume("layout.virtual_stages", std::to_string(ceil_div(layers_of(draft), slots)));
  if (stages > 1 && draft.text("layout.schedule") != "interleaved")
    draft.assume("layout.virtual_stages", "1");
}

void settle_precision(Draft& draft) {
  const std::string compute = draft.text(draft.text("compute").empty() ? "launched_with" : "compute");
  if (compute.empty()) return;
  const std::string weights = draft.text("weights");
  const std::string strategy = draft.text("layout.strategy");
  const bool is_full = draft.text("training.method").empty() || draft.text("training.method") == "full";
  const bool has_half_weights = !weights.empty() && weights != "fp32";
  if (has_half_weights && (compute == "fp32" || (strategy == "ddp" && is_full))) {
    draft.assume("training.precision", weights,
                 "the weights are loaded in 16 bits, and nothing keeps an fp32 copy");
  } else if (compute == "fp32") {
    draft.assume("training.precision", draft.text("tf32").empty() ? "fp32" : "tf32");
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
    draft.assume("cluster.gpus",
                 std::to_string(replica * draft.count("shards", 1) * draft.count("replicas", 1)));
  if (per_node > 0 && !(draft.text("per_node") + draft.text("cluster.nodes")).empty())
    draft.assume("cluster.gpus", std::to_string(per_node * draft.count("cluster.nodes", 1)));
  const Count dp = draft.count("cluster.gpus", 0) / replica;
  const Count accumulation = draft.count("accumulation", 1);
  if (dp == 0) return;
  if (draft.text("layout.micro_batch").empty()) {
    if (const Count batch = draft.count("training.global_batch", 0); batch >= dp * accumulation)
      draft.assume("layout.micro_batch", std::to_string(batch / (dp * accumulation)));
    return;
  }
  draft.assume(
      "training.global_batch",
      std::to_string(dp * draft.count("rank_batch", draft.count("layout.micro_batch", 1) * accumulation)));
}

std::vector<std::string> missing_in(const Draft& draft) {
  std::vector<std::string> missing;
  const auto need = [&](const std::string& key, const std::string& what) {
    if (draft.text(key).empty()) missing.push_back(key + ": " + what);
  };
  need(draft.text("model.layers").empty() ? "model" : "model.vocab",
       draft.text("model.layers").empty() ? "a preset, a hub id or a config.json; give --model"
                                          : "the size of the vocabulary");
  need("cluster.node", "the kind of machine; give --node");
  need("cluster.gpus", "how many GPUs; give --gpus");
  need("training.seq_len", "tokens a sequence");
  need("training.global_batch",
       fmt::format("dp x micro-batch x {} accumulation steps", draft.count("accumulation", 1)));
  need("layout.micro_batch", "samples a GPU and pass");
  need("training.precision", "such as bf16-mixed");
  return missing;
}

void insist_on(const Value& known, Draft& draft) {
  if (known.kind == Value::Kind::scalar) draft.insist(known.path, known);
  for (const Value& item : known.items) insist_on(item, draft);
}

void write_job(const Draft& draft, Imported& result) {
  for (const std::string_view section : {"model", "training", "cluster", "layout"}) {
    for (auto [key, entry] : draft.entries) {
      const bool is_ours = key == "model" ? section == key : key.starts_with(fmt::format("{}.", section));
      if (!is_ours || entry.value.text.empty() || (key.starts_with("model.") && !draft.text("model").empty()))
        continue;
      if (!entry.reason.empty())
        result.assumed.push_back(fmt::format("{}: {} ({})", key, entry.value.text, entry.reason));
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
  Reader reader(draft);
  for (const std::string& path : paths) reader.read(path);
  if (!reader.found_any()) {
    throw InputError({paths.front()}, {.reason = "is no config that meshplan reads",
                                       .hint = "Give one of DeepSpeed, accelerate, TRL, Axolotl, AutoModel, "
                                               "torchtitan, Megatron or AI Runtime."});
  }
  Imported result{.missing = reader.follow_references()};
  result.ignored = draft.ignored;
  if (!draft.text("loop").empty())
    draft.assume("training.framework", draft.text("loop"), "only a Trainer fills in DeepSpeed's \"auto\"");
  settle_layout(draft);
  settle_precision(draft);
  settle_sizes(draft, catalogue);
  write_job(draft, result);
  result.assumed.insert(result.assumed.end(), draft.remarks.begin(), draft.remarks.end());
  std::ranges::copy(missing_in(draft), std::back_inserter(result.missing));
  return result;
}

}  // namespace meshplan
