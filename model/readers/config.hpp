// Hugging Face's config.json.
#pragma once

#include "base/documents/document.hpp"
#include "model/arch/architecture.hpp"

namespace meshplan {

// What a job may say about a config.
struct ConfigChoices {
  std::optional<std::string> assume;  // the model_type to read it as
  std::optional<Count> labels;        // makes it a classifier
};

// Refuses a model_type that has no reader.
Architecture read_config(const Value& config, const std::string& name, const ConfigChoices& choices = {});

// Sorted.
std::vector<std::string> model_types();

}  // namespace meshplan
