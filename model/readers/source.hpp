// What a job's `model` key names: a preset, a config.json, a hub id or a shape.
#pragma once

#include <memory>
#include <variant>

#include "model/readers/config.hpp"
#include "model/readers/networks.hpp"
#include "model/readers/shape.hpp"

namespace meshplan {

struct NamedModel {
  std::string name;  // It is a preset's name, a hub id, or a config's absolute path.
  ConfigChoices choices;
};

using ModelSource = std::variant<NamedModel, Shape, NetworkShape>;

struct Model {
  ModelSource source;
  std::shared_ptr<const Architecture> architecture;
};

Model read_model(const Value& value, Count seq_len);

std::vector<std::string> preset_names();

// Where the files of a `NamedModel` lie on this machine, if they do.
std::optional<std::filesystem::path> model_folder(const std::string& name);

}  // namespace meshplan
