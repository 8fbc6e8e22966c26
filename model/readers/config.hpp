// Hugging Face's config.json.
#pragma once

#include "base/documents/document.hpp"
#include "model/arch/architecture.hpp"

namespace meshplan {

// What a job may say about a config.
struct ConfigChoices {
  std::optional<std::string> assume;  // It is read as this model type.
  std::optional<Count> labels;        // It becomes a classifier of this many labels.
};

// Refuses a model_type that has no reader.
Architecture read_config(const Value& config, const ConfigChoices& choices = {});

// They are sorted.
std::vector<std::string_view> model_types();

}  // namespace meshplan
