#include "planner/targets/lora_modules.hpp"

#include "base/text.hpp"

namespace meshplan {
namespace {

// Spaces separate the names in each text.
struct ModuleNames {
  std::string_view model_types;
  EnumMap<LoraTarget, std::string_view> linear;
  EnumMap<SavedModule, std::string_view> saved{{"embed_tokens", "lm_head"}};
};

// From the modeling files of transformers 5.27. A family that is not listed has the names of the first row.
constexpr auto kModuleNames = std::to_array<ModuleNames>({
    {"llama", {{"q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"}}},
    {"phi3", {{"qkv_proj", "qkv_proj", "qkv_proj", "o_proj", "gate_up_proj", "gate_up_proj", "down_proj"}}},
    {"glm glm4", {{"q_proj", "k_proj", "v_proj", "o_proj", "gate_up_proj", "gate_up_proj", "down_proj"}}},
    {"deepseek_v2 deepseek_v3 deepseek_v32 kimi_k2 glm4_moe_lite glm_moe_dsa",
     {{"q_proj q_a_proj q_b_proj", "kv_a_proj_with_mqa", "kv_b_proj", "o_proj", "gate_proj", "up_proj",
       "down_proj"}}},
    {"falcon bloom",
     {{"query_key_value", "query_key_value", "query_key_value", "dense", "", "dense_h_to_4h",
       "dense_4h_to_h"}},
     {{"word_embeddings", "lm_head"}}},
    {"gpt_neox",
     {{"query_key_value", "query_key_value", "query_key_value", "dense", "", "dense_h_to_4h",
       "dense_4h_to_h"}},
     {{"embed_in", "embed_out"}}},
    {"gpt2 gpt_bigcode",
     {{"c_attn", "c_attn", "c_attn", "attn.c_proj", "", "c_fc", "mlp.c_proj"}},
     {{"wte", "lm_head"}}},
    {"gptj", {{"q_proj", "k_proj", "v_proj", "out_proj", "", "fc_in", "fc_out"}}, {{"wte", "lm_head"}}},
    {"starcoder2", {{"q_proj", "k_proj", "v_proj", "o_proj", "", "c_fc", "mlp.c_proj"}}},
    {"opt", {{"q_proj", "k_proj", "v_proj", "out_proj", "", "fc1", "fc2"}}},
    {"phi", {{"q_proj", "k_proj", "v_proj", "dense", "", "fc1", "fc2"}}},
});

const ModuleNames& module_names(std::string_view model_type) {
  const auto* found = std::ranges::find_if(kModuleNames, [&](const ModuleNames& row) {
    return std::ranges::count(split(row.model_types, ' '), model_type) > 0;
  });
  return found != kModuleNames.end() ? *found : kModuleNames.front();
}

// PEFT takes a name for every module whose path ends in it.
bool names_module(std::string_view given, const std::string& own) {
  return !own.empty() &&
         (given == own || given.ends_with("." + own) || own.ends_with("." + std::string(given)));
}

}  // namespace

std::vector<std::string> lora_modules(std::string_view model_type, const EnumMap<LoraTarget, bool>& targets) {
  std::vector<std::string> modules;
  for (const LoraTarget target : all_of<LoraTarget>()) {
    for (std::string& name : split(module_names(model_type).linear[target], ' ')) {
      if (targets[target] && !name.empty() && std::ranges::count(modules, name) == 0)
        modules.push_back(std::move(name));
    }
  }
  return modules;
}

EnumMap<LoraTarget, bool> lora_targets_of(std::string_view module) {
  EnumMap<LoraTarget, bool> targets;
  for (const ModuleNames& row : kModuleNames) {
    for (const LoraTarget target : all_of<LoraTarget>()) {
      for (const std::string& name : split(row.linear[target], ' '))
        targets[target] = targets[target] || names_module(module, name);
    }
  }
  return targets;
}

std::string saved_module(std::string_view model_type, SavedModule which) {
  return std::string(module_names(model_type).saved[which]);
}

std::optional<SavedModule> saved_module_of(std::string_view module) {
  for (const ModuleNames& row : kModuleNames) {
    for (const SavedModule which : all_of<SavedModule>()) {
      if (names_module(module, std::string(row.saved[which]))) return which;
    }
  }
  return std::nullopt;
}

}  // namespace meshplan
