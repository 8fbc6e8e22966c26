#include "planner/import/launch.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace meshplan::configs {
namespace {

// A word that starts a tool. Its command is the next word, or else the name of the module or script.
struct Entrance {
  const char* pattern;
  Tool tool;
  bool takes_command = false;
};

constexpr auto kEntrances = std::to_array<Entrance>({
    {"llamafactory-cli", Tool::llamafactory, true},
    {"lmf", Tool::llamafactory, true},
    {"llamafactory.cli", Tool::llamafactory, true},
    {"llamafactory?launcher*", Tool::llamafactory},
    {"swift", Tool::swift, true},
    {"swift?cli?_megatron?*", Tool::megatron_swift},
    {"swift?cli?*", Tool::swift},
    {"megatron", Tool::megatron_swift, true},
    {"trl", Tool::trl, true},
    {"trl?scripts?*", Tool::trl},
    {"examples/scripts/*.py", Tool::trl},
    {"axolotl", Tool::axolotl, true},
    {"axolotl.cli.*", Tool::axolotl},
    {"verl.trainer.main_ppo*", Tool::verl},
    {"nemo_automodel.cli.app", Tool::automodel},
});

// Dotted keys of real tools go a third as deep.
constexpr std::ptrdiff_t kDeepestKey = 24;

bool is_one_of(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), word) > 0;
}

bool is_config_name(const std::string& word) {
  return word.ends_with(".yaml") || word.ends_with(".yml") || word.ends_with(".json") ||
         word.ends_with(".toml");
}

// `trl/scripts/dpo.py` and `trl.scripts.dpo` both give `dpo`.
std::string module_name(std::string word) {
  if (word.ends_with(".py")) word.resize(word.rfind('.'));
  return word.substr(word.find_last_of("./") + 1);
}

// Returns the index of the first word after the tool's own.
std::size_t find_tool(const std::vector<Value>& words, Launch& launch) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at].text;
    const auto* entrance = std::ranges::find_if(kEntrances, [&](const Entrance& each) {
      return matches_pattern(word, each.pattern) || matches_pattern(word, std::string("*/") + each.pattern);
    });
    const bool is_value =
        at > 0 && words[at - 1].text.starts_with("--") && word.find('.') == std::string::npos;
    if (entrance == kEntrances.end() || is_value || word.find('=') != std::string::npos) continue;
    if (entrance->takes_command && at + 1 == words.size()) break;
    launch.tool = entrance->tool;
    launch.command = entrance->takes_command ? words[at + 1].text : module_name(word);
    launch.serves = is_one_of(launch.command, "rollout vllm-serve vllm_serve");
    launch.trains =
        entrance->tool == Tool::trl
            ? !launch.serves && launch.command != "env"
            : is_one_of(launch.command, "train launcher sft pt rlhf app") || entrance->tool == Tool::verl;
    launch.trains = launch.trains && (launch.command != "app" || entrance->tool == Tool::automodel);
    // TRL's examples are named after their trainer, as in dpo_vlm.py.
    if (entrance->tool == Tool::trl && !launch.serves) launch.command = split(launch.command, '_').front();
    return at + (entrance->takes_command ? 2 : 1);
  }
  return 0;
}

bool takes_list(const std::string& key) {
  const std::string name = fold(key);
  return name.find("modules") != std::string::npos ||
         is_one_of(name, "fsdp dataset rewardfuncs compile.components");
}

void add_argument(Value& arguments, std::string key, Value value) {
  if (key.empty() || std::ranges::count(key, '.') > kDeepestKey) return;
  // The last of an argument's spellings counts.
  std::erase_if(arguments.items,
                [&](const Value& item) { return !item.is_map() && fold(item.key) == fold(key); });
  if (value.text.size() > 1 && value.text.front() == value.text.back() &&
      value.text.find_first_of("'\"") == 0)
    value.text = value.text.substr(1, value.text.size() - 2);
  arguments.set(key, std::move(value));
}

// Returns how many of the following words were the flag's values.
std::size_t add_flag(std::span<const Value> words, Launch& launch) {
  const std::string& word = words.front().text;
  const std::size_t equals = std::min(word.find('='), word.size());
  const std::string key = word.substr(2, equals - 2);
  Value value = scalar(word.substr(std::min(equals + 1, word.size())), words.front().origin);
  std::size_t taken = 0;
  for (; equals == word.size() && taken + 1 < words.size() && (taken == 0 || takes_list(key)); ++taken) {
    const std::string& next = words[taken + 1].text;
    if (next.starts_with("--") || next == "-m" || (next.ends_with(".py") && key != "external_plugins")) break;
    value.text += (taken == 0 ? "" : " ") + next;
  }
  if (equals == word.size() && taken == 0) value.text = "true";
  // HfArgumentParser gives each switch that is on by default one that turns it off.
  const bool turns_off = key.starts_with("no_") && value.text == "true" && taken == 0;
  if (turns_off) value.text = "false";
  add_argument(launch.arguments, turns_off ? key.substr(3) : key, std::move(value));
  return taken;
}

// A quoted variable may hold many arguments, as it is often expanded again.
std::vector<Value> split_arguments(const std::vector<Value>& words) {
  std::vector<Value> pieces;
  for (const Value& word : words) {
    std::string text = word.text;
    std::ranges::replace(text, '\n', ' ');
    const bool holds_many = trim(text).starts_with("--") && text.find(' ', 1) < text.find('=');
    for (std::string& piece : holds_many ? split(text, ' ') : std::vector{word.text}) {
      if (!holds_many || !piece.empty()) pieces.push_back(scalar(std::move(piece), word.origin));
    }
  }
  return pieces;
}

}  // namespace

Launch launch_of(const std::vector<Value>& given) {
  const std::vector<Value> words = split_arguments(given);
  Launch launch{.arguments = {.kind = Value::Kind::map, .origin = given.front().origin}};
  // These only name a tool.
  if (words.empty() ||
      is_one_of(words.front().text, "which command type pkill pgrep killall grep conda mkdir cd git") ||
      std::ranges::count(words, "install", &Value::text) > 0)
    return launch;
  const std::size_t own = find_tool(words, launch);
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at].text;
    const std::size_t equals = word.find('=');
    const std::optional<std::string> unknown = unknown_in(word);
    if (word.starts_with("--")) {
      at += add_flag(std::span(words).subspan(at), launch);
    } else if (launch.tool && at >= own && equals != std::string::npos) {
      // Hydra adds a key with a `+`.
      const std::size_t start = std::min(word.find_first_not_of('+'), equals);
      add_argument(launch.arguments, word.substr(start, equals - start),
                   scalar(word.substr(equals + 1), words[at].origin));
    } else if (is_config_name(word) || (unknown && launch.tool && at == own && launch.tool != Tool::verl)) {
      launch.config = words[at];
    } else if (unknown && word == unknown_value(*unknown) && !launch.arguments.items.empty()) {
      launch.unknown.push_back(words[at]);
    }
    launch.has_launcher =
        launch.has_launcher ||
        is_one_of(word.substr(word.rfind('/') + 1),
                  "torchrun torch.distributed.run torch.distributed.launch accelerate deepspeed");
  }
  for (const char* name : {"config", "job.config_file", "job.config-file"}) {
    const Value& file = launch.arguments.nearest(name);
    if (file.path == name && (is_config_name(file.text) || unknown_in(file.text))) launch.config = file;
  }
  // Hydra takes the folder and the stem apart.
  const Value* folder = launch.arguments.find("config-dir");
  if (const Value* stem = launch.arguments.find("config-name"); stem != nullptr && folder != nullptr)
    launch.config =
        scalar((std::filesystem::path(folder->text) / stem->text).replace_extension(".yaml"), stem->origin);
  return launch;
}

}  // namespace meshplan::configs
