// Launch scripts, and the workloads that hold one.
#include <algorithm>
#include <sstream>
#include <utility>

#include "base/text.hpp"
#include "planner/import/draft.hpp"
#include "planner/import/shell.hpp"

namespace meshplan::configs {
namespace {

// The keys that `meshplan export` also writes as MESHPLAN_ variables.
constexpr auto kExported = names(
    "model", "cluster.node", "training.framework", "training.seq_len", "training.global_batch",
    "training.steps", "training.precision", "training.optimizer", "training.method", "training.lora.rank",
    "training.lora.targets", "training.attention", "training.fused_kernels", "training.fused_loss",
    "training.gradient_compression", "training.local_steps", "training.parameter_servers",
    "training.async_pipeline", "layout.strategy", "layout.shard_group", "layout.tp", "layout.pp", "layout.cp",
    "layout.ep", "layout.expert_tp", "layout.sequence_parallel", "layout.cp_kind", "layout.schedule",
    "layout.virtual_stages", "layout.micro_batch", "layout.recompute", "layout.offload", "layout.tables");

bool read_exported(const Script& script, Draft& draft) {
  bool any = false;
  for (const auto& [name, words] : script.variables) {
    if (words.size() != 1 || words[0].text.find(kUnknown) != std::string::npos) continue;
    for (const std::string_view key : kExported) {
      std::string spelled(key.substr(key.find('.') + 1));
      std::erase(spelled, '.');
      if (fold(name) != "meshplan" + fold(spelled)) continue;
      draft.insist(std::string(key), words[0]);
      any = true;
    }
  }
  return any;
}

// Adds each `--name value` to a map. A quoted variable may hold many arguments, so words are split again.
void add_flags(const std::vector<Value>& words, Value& flags) {
  std::optional<Value> open;
  const auto close = [&] {
    if (!open) return;
    if (open->text.empty()) open->text = "true";
    const std::string key = open->key;
    flags.set(key, *std::exchange(open, std::nullopt));
  };
  for (const Value& whole : words) {
    std::istringstream pieces(whole.text);
    for (std::string word; pieces >> word;) {
      if (!word.starts_with("--")) {
        // Only lists of modules take more than one value.
        if (open && (open->text.empty() || fold(open->key) == "loratargetmodules"))
          open->text += (open->text.empty() ? "" : " ") + word;
        continue;
      }
      close();
      const std::size_t equals = std::min(word.find('='), word.size());
      open = scalar(word.substr(std::min(equals + 1, word.size())), whole.origin);
      open->key = word.substr(2, equals - 2);
      std::ranges::replace(open->key, '.', '_');
    }
  }
  close();
}

Value flags_of(const Script& script, const Value& source, Draft& draft) {
  Value flags{.kind = Value::Kind::map, .origin = source.origin};

  std::vector<Value> words;
  for (const std::vector<Value>& command : script.commands) {
    // A bare list has an argument on each line.
    if (!command.front().text.starts_with("--")) add_flags(std::exchange(words, {}), flags);
    words.insert(words.end(), command.begin(), command.end());
  }
  add_flags(words, flags);
  if (flags.items.empty()) {
    for (const auto& [name, value] : script.variables) add_flags(value, flags);
  }
  std::erase_if(flags.items, [&](const Value& flag) {
    const bool is_unknown = flag.text.find(kUnknown) != std::string::npos;
    if (is_unknown) draft.ignored.push_back(msg::ignored_flag(flag.origin.file, flag.origin.line, flag.key));
    return is_unknown;
  });
  return flags;
}

}  // namespace

bool read_script(const Value& source, Draft& draft) {
  const Script script = parse_script(source.text, source.origin);
  const bool is_ours = read_exported(script, draft);
  const Value flags = flags_of(script, source, draft);
  Source arguments(flags, draft);
  bool known = read_megatron(arguments) || read_trainer(arguments);
  for (const auto& [key, name] : {std::pair{"cluster.nodes", "nnodes"},
                                  {"cluster.nodes", "num_machines"},
                                  {"cluster.nodes", "num_nodes"},
                                  {"cluster.gpus", "num_processes"},
                                  {"per_node", "nproc_per_node"},
                                  {"per_node", "num_gpus"}}) {
    // torchrun also takes a range of nodes, and `gpu` for all of them.
    const Value* size = arguments.take({name});
    if (size != nullptr && parse_number(size->text)) known = arguments.count(key, {name}, kGpuRange) || known;
  }
  for (const std::string_view name :
       {"config_file", "accelerate_config", "config", "deepspeed", "deepspeed_config", "job_config_file"}) {
    const Value* file = arguments.take({name});
    if (file == nullptr || file->text == "true") continue;
    draft.references.push_back(*file);
    known = true;
  }
  if (known) arguments.list_unread();
  return known || is_ours;
}

bool read_workload(Source& source) {
  const Value* type = source.take({"compute.accelerator_type"});
  if (type == nullptr) return false;
  source.draft.state("cluster.node", read_string(*type), *type);
  source.count("cluster.gpus", {"compute.num_accelerators"}, kGpuRange);
  if (const Value* command = source.take({"command"}))
    read_script(scalar(read_string(*command), command->origin), source.draft);
  const Value* parameters = source.document().find("parameters");
  if (parameters == nullptr || !parameters->is_map()) return true;
  Source inner(*parameters, source.draft);
  if (read_trainer(inner) && source.take({"parameters"}) != nullptr) inner.list_unread();
  return true;
}

}  // namespace meshplan::configs
