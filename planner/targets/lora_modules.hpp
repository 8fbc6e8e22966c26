// The names that transformers gives to the linear layers which take adapters.
#pragma once

#include <string>
#include <vector>

#include "model/training/recipe.hpp"

namespace meshplan {

// Each name is there once, though a module may stand for several targets.
std::vector<std::string> lora_modules(std::string_view model_type, const EnumMap<LoraTarget, bool>& targets);

// The targets that a module of this name is in any family. There are none for an unknown name.
EnumMap<LoraTarget, bool> lora_targets_of(std::string_view module);

// The module that trains whole beside the adapters.
std::string saved_module(std::string_view model_type, SavedModule which);
std::optional<SavedModule> saved_module_of(std::string_view module);

}  // namespace meshplan
