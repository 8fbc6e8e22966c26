// Which tool a config is for, and the reader of each.
#pragma once

#include "model/training/recipe.hpp"
#include "planner/import/draft.hpp"

namespace meshplan::configs {

// Where meshplan has a profile for a tool, this is its name.
enum class Tool : std::uint8_t {
  transformers,
  trl,
  axolotl,
  llamafactory,
  swift,
  megatron_swift,
  verl,
  megatron,
  torchtitan,
  automodel,
};
constexpr auto enum_names(Tool /*tag*/) {
  return names("transformers", "trl", "axolotl", "llamafactory", "ms-swift", "Megatron-SWIFT", "verl",
               "megatron", "torchtitan", "automodel");
}

// By the keys that only one tool has.
std::optional<Tool> tool_of(const Value& config);

// `command` is the tool's own, such as `dpo`, and is empty for a file alone.
void read_tool(Tool tool, const std::string& command, Source& source);

void read_transformers(Source& source);
void read_trl(Source& source, const std::string& command);
void read_axolotl(Source& source);
void read_llamafactory(Source& source);
void read_swift(Source& source, const std::string& command);
void read_megatron_swift(Source& source, const std::string& command);
void read_verl(Source& source);
void read_megatron(Source& source);
void read_torchtitan(Source& source);
void read_automodel(Source& source);

// How a task of a tool is planned. Refuses one that no forecast covers, such as PPO.
void state_task(Draft& draft, const Value& name);

}  // namespace meshplan::configs
