#include "planner/import/scripts.hpp"

#include <algorithm>

#include "base/messages/common.hpp"
#include "base/text.hpp"
#include "planner/import/launch.hpp"
#include "planner/import/sharding.hpp"
#include "planner/job/job_keys.hpp"

namespace meshplan::configs {
namespace {

std::optional<Value> variable_in(const ShellVariables& variables, const std::string& name,
                                 const Origin& origin) {
  const auto found = variables.find(name);
  if (found == variables.end() || found->second.size() != 1 || found->second.front().empty())
    return std::nullopt;
  Value value = scalar(found->second.front(), origin);
  value.path = name;
  return value;
}

bool read_exported(const Script& script, const Origin& origin, Draft& draft) {
  bool any = false;
  for (const JobKey& key : job_keys()) {
    const std::optional<Value> value = variable_in(script.variables, variable_of(key), origin);
    if (!value || unknown_in(value->text) || key.path.starts_with("model.")) continue;
    draft.exported[std::string(key.path)] = *value;
    any = true;
  }
  return any;
}

// The GPUs of a node that a command may see, or 0 for all.
Count visible_gpus(const ScriptCommand& command) {
  const auto devices = variable_in(command.variables, "CUDA_VISIBLE_DEVICES", {});
  return devices && !unknown_in(devices->text) ? std::ssize(split(devices->text, ',')) : 0;
}

void read_environment(const ScriptCommand& command, const Launch& launch, Draft& draft) {
  Value set{.kind = Value::Kind::map, .origin = launch.arguments.origin};
  for (const auto& [name, words] : command.variables) {
    if (const auto value = variable_in(command.variables, name, set.origin)) set.set(name, *value);
  }
  Source variables(set, draft);
  for (const char* name : {"PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_ALLOC_CONF"}) {
    if (variables.choice({name}).find("expandablesegments:true") != std::string::npos)
      draft.assume("training.allocator", "expandable");
  }
  if (variables.choice({"CUDA_LAUNCH_BLOCKING"}) == "1") draft.assume_flag("stack.launch_blocking", true);
  variables.count("replicas", {"PARALLELISM_CONFIG_DP_REPLICATE_SIZE"});
  variables.count("shards", {"PARALLELISM_CONFIG_DP_SHARD_SIZE"});
  const bool is_swift = launch.tool == Tool::swift || launch.tool == Tool::megatron_swift;
  const Count visible = visible_gpus(command);
  if (!launch.has_launcher && (is_swift || launch.tool == Tool::llamafactory)) {
    variables.count("per_node", {"NPROC_PER_NODE"}, kGpuRange);
    variables.count("cluster.nodes", {"NNODES"}, kGpuRange);
    if (variables.is_on({"USE_MCA", "USE_V1", "USE_KT"}))
      draft.not_understood.push_back(msg::import_other_engine(set.origin.file));
  }
  if (is_swift && !launch.has_launcher && !variables.has("NPROC_PER_NODE")) {
    draft.assume("per_node", 1, msg::assumed_trainer_default);
    if (visible > 1) draft.not_understood.push_back(msg::import_device_map(set.origin.file, visible));
  }
  if (launch.tool == Tool::llamafactory && !launch.has_launcher && variables.choice({"OPTIM_TORCH"}) != "0")
    draft.assume("allocator_of_many", "expandable");
  if (visible > 0) draft.assume("visible", visible);
  if (variables.count("slurm_nodes", {"SLURM_NNODES"}, kGpuRange))
    variables.count("slurm_gpus", {"SLURM_GPUS_ON_NODE"});
}

void read_launcher(Source& arguments) {
  for (const auto& [key, name] : {std::pair{"cluster.nodes", "nnodes"},
                                  {"cluster.nodes", "num_nodes"},
                                  {"per_node", "nproc_per_node"},
                                  {"per_node", "num_gpus"}}) {
    // torchrun also takes a range of nodes, and `gpu` for all of them.
    const Value* size = arguments.take({name}, key);
    if (size != nullptr && parse_number(size->text)) arguments.count(key, {name}, kGpuRange);
  }
  read_accelerate_arguments(arguments);
  read_deepspeed_key(arguments, {"deepspeed", "deepspeed_config"});
  for (const char* name : {"deepspeed", "config", "job.config_file"}) arguments.pass_over(name);
}

void read_launch(const ScriptCommand& command, Launch launch, Draft& draft) {
  std::optional<Value> config = launch.config ? draft.files.claim(*launch.config, "") : std::nullopt;
  // The script may know the file that was given under another name.
  if (launch.config && !config)
    config = draft.files.claim_first([](const Value& each) { return tool_of(each).has_value(); });
  const bool is_lost = launch.config && !config;
  if (is_lost) {
    draft.missing.push_back(
        msg::import_needs_named_file(as_written(launch.config->text), launch.config->origin.file));
    draft.assume("lost_config", "true", draft.missing.back());
  }
  if (config && (!config->is_map() || read_sharding_config(*config, draft))) config.reset();
  const Value whole = config ? overlaid(*config, launch.arguments) : launch.arguments;
  if (!launch.tool) launch.tool = tool_of(whole);
  Source source(whole, draft);
  if (launch.tool && !is_lost) read_tool(*launch.tool, launch.command, source);
  if (launch.tool != Tool::trl || !source.has_any({"accelerate_config", "num_processes"}) || is_lost)
    read_launcher(source);
  read_environment(command, launch, draft);
  for (const Value& word : launch.unknown)
    draft.missing.push_back(msg::import_further_arguments(word.origin.file, word.origin.line,
                                                          why_unknown(unknown_in(word.text).value_or(""))));
  // torchtitan's config is Python, and an export's variables say what it holds.
  if (!draft.exported.empty()) source.pass_over("module");
  source.list_unread();
}

// A bare list has an argument on each line, and a script that starts nothing may hold them in its variables.
std::vector<ScriptCommand> commands_of(const Script& script, const Origin& origin) {
  std::vector<ScriptCommand> commands;
  for (const ScriptCommand& command : script.commands) {
    if (commands.empty() || !command.words.front().text.starts_with("--")) {
      commands.push_back(command);
    } else {
      std::ranges::copy(command.words, std::back_inserter(commands.back().words));
    }
  }
  ScriptCommand held{.variables = script.variables};
  for (const auto& [name, words] : script.variables) {
    for (const std::string& word : words) {
      if (trim(words.front()).starts_with("--")) held.words.push_back(scalar(word, origin));
    }
  }
  if (!held.words.empty()) commands.push_back(std::move(held));
  return commands;
}

bool starts_training(const Launch& launch) {
  if (launch.tool) return launch.trains;
  return launch.has_launcher || tool_of(launch.arguments) || launch.arguments.find("deepspeed") != nullptr;
}

}  // namespace

bool read_script(const Value& text, const ShellVariables& given, Draft& draft) {
  const Script script = parse_script(text.text, text.origin, given);
  const bool is_ours = read_exported(script, text.origin, draft);
  for (const auto& [name, contents] : script.files) draft.files.add_written(name, contents, text.origin);
  std::vector<ScriptCommand> runs;
  for (const ScriptCommand& command : commands_of(script, text.origin)) {
    const Launch launch = launch_of(command.words);
    const bool is_held = command.words.front().origin.line == 0;
    if (launch.serves && visible_gpus(command) > 0) draft.assume("server_gpus", visible_gpus(command));
    if (starts_training(launch) && (!is_held || runs.empty())) runs.push_back(command);
  }
  if (runs.empty()) return is_ours;
  const Origin& first = runs.front().words.front().origin;
  const auto& undecided = runs.front().undecided;
  if (runs.size() > 1 && undecided)
    throw InputError(first,
                     {.reason = msg::import_undecided_run, .hint = msg::sentence(why_unknown(*undecided))});
  if (runs.size() > 1)
    draft.not_understood.push_back(msg::import_many_runs(first.file, runs.size(), first.line));
  read_launch(runs.front(), launch_of(runs.front().words), draft);
  return true;
}

bool read_trainer_config(const Value& config, Draft& draft) {
  const std::optional<Tool> tool = tool_of(config);
  if (!tool) return false;
  Source source(config, draft);
  read_tool(*tool, "", source);
  source.list_unread();
  return true;
}

bool read_workload(const Value& config, const ShellVariables& given, Draft& draft) {
  Source source(config, draft);
  const Value* type = source.take({"compute.accelerator_type"});
  if (type == nullptr) return false;
  draft.state("cluster.node", read_string(*type), *type);
  source.count("cluster.gpus", {"compute.num_accelerators"}, kGpuRange);
  if (const Value* command = source.take({"command"}))
    read_script(scalar(read_string(*command), command->origin), given, draft);
  if (const Value* parameters = source.find("parameters");
      parameters != nullptr && read_trainer_config(*parameters, draft))
    source.pass_over("parameters");
  source.list_unread();
  return true;
}

}  // namespace meshplan::configs
