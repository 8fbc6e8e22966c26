#include "model/readers/source.hpp"

#include "base/documents/profile_registry.hpp"
#include "base/files.hpp"
#include "base/messages/model.hpp"
#include "base/text.hpp"
#include "model/arch/limits.hpp"
#include "model/profiles.hpp"
#include "model/readers/hub.hpp"
#include "model/readers/traced.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;

// A config or a network's shape, and what to call it.
struct Located {
  std::string reference;
  std::string title;
  Value document;
  Message note;
};

ProfileRegistry presets() { return {model_profiles(), "presets"}; }

Located from_preset(Profile preset) { return {preset.name, preset.name, std::move(preset.document)}; }

Located from_path(fs::path path) {
  if (fs::is_directory(path)) path /= "config.json";
  const fs::path whole = fs::absolute(path).lexically_normal();
  const fs::path name = whole.stem() == "config" ? whole.parent_path().filename() : whole.stem();
  return {whole.string(), name.string(), parse_json(read_text(path), path.string())};
}

Located from_hub(const Value& value, const HubId& id) {
  std::variant<Value, HubFailure> answer = hub_config(id);
  if (auto* config = std::get_if<Value>(&answer)) return {value.text, id.repository, std::move(*config)};
  const auto& failure = std::get<HubFailure>(answer);
  for (const std::string& name : preset_names()) {
    std::optional<Profile> preset = presets().find(name);
    if (!preset || fold(Fields(preset->document).maybe_string("hub_id").value_or("")) != fold(value.text))
      continue;
    Located located = from_preset(std::move(*preset));
    located.note = msg::model_preset_stands_in(value.text, failure.reason, name);
    return located;
  }
  value.refuse(failure.reason, failure.hint);
}

Located locate(const Value& value) {
  const std::string name = read_string(value);
  const fs::path path = read_path(value);
  // A preset goes first, so that a resolved job means the same in any folder. "./name" reaches the folder.
  if (std::optional<Profile> preset = presets().find(name)) return from_preset(std::move(*preset));
  std::error_code absent;
  if (!name.empty() && fs::exists(path, absent)) return from_path(path);
  if (const std::optional<HubId> id = parse_hub_id(name)) return from_hub(value, *id);
  if (name.find('/') != std::string::npos || name.ends_with(".json"))
    value.refuse(msg::model_not_file_or_hub_id, msg::model_check_path(path.string()));
  value.refuse(msg::model_not_preset_or_file, suggest(name, preset_names()));
}

Model read_named(const Value& name, const ConfigChoices& choices) {
  const Located located = locate(name);
  const bool network = !Fields(located.document).has("model_type") && is_network(located.document);
  const bool traced = is_traced(located.document);
  if ((network || traced) && (choices.assume || choices.labels))
    name.refuse(msg::model_has_no_config, msg::model_give_shape);
  Architecture model = traced    ? read_traced(located.document)
                       : network ? architecture_of(read_network(located.document))
                                 : read_config(located.document, choices);
  model.name = located.title;
  if (!located.note.empty()) model.notes.push_back(located.note);
  return {NamedModel{located.reference, choices}, std::make_shared<Architecture>(std::move(model))};
}

template <class AnyShape>
Model from_shape(const AnyShape& shape) {
  return {shape, std::make_shared<Architecture>(architecture_of(shape))};
}

}  // namespace

std::vector<std::string> preset_names() { return presets().names(); }

std::optional<fs::path> model_folder(const std::string& name) {
  if (fs::path(name).is_absolute()) return fs::path(name).parent_path();
  const std::optional<Profile> preset = presets().find(name);
  const std::optional<HubId> id =
      parse_hub_id(preset ? Fields(preset->document).maybe_string("hub_id").value_or("") : name);
  const std::optional<fs::path> config = id ? cached_config(*id) : std::nullopt;
  return config ? std::optional(config->parent_path()) : std::nullopt;
}

Model read_model(const Value& value, Count seq_len) {
  if (!value.is_map()) return read_named(value, {});
  if (is_network(value)) return from_shape(read_network(value));
  if (value.find("config") == nullptr) return from_shape(read_shape(value, seq_len));

  const Fields fields(value, {"config", "assume", "labels"});
  ConfigChoices choices{.labels = fields.maybe_count("labels", kVocabRange)};
  if (const Value* assume = fields.find("assume")) {
    const std::vector<std::string_view> types = model_types();
    choices.assume = types[read_choice(*assume, types)];
  }
  return read_named(fields.at("config"), choices);
}

}  // namespace meshplan
