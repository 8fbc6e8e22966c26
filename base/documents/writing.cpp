#include "base/documents/writing.hpp"

#include <yaml-cpp/yaml.h>
#include <nlohmann/json.hpp>

namespace meshplan {
namespace {

using Json = nlohmann::ordered_json;

// A number or a boolean, where its text is JSON's own spelling of one.
Json typed(const Value& value) {
  const Json parsed = Json::parse(value.text, nullptr, false);
  const bool is_name = value.key == "name" || value.key == "model" || value.key == "node";
  return !is_name && (parsed.is_number() || parsed.is_boolean()) ? parsed : Json(value.text);
}

Json json_of(const Value& value) {
  if (value.kind == Value::Kind::scalar) return typed(value);
  Json json = value.is_list() ? Json::array() : Json::object();
  for (const Value& item : value.items) {
    if (value.is_list()) json.push_back(item.kind == Value::Kind::null ? Json() : json_of(item));
    if (value.is_map() && item.kind != Value::Kind::null) json[item.key] = json_of(item);
  }
  return json;
}

void emit(YAML::Emitter& out, const Value& value) {
  if (value.kind == Value::Kind::scalar) {
    out << value.text;
    return;
  }
  if (value.is_list()) out << YAML::Flow;
  out << (value.is_list() ? YAML::BeginSeq : YAML::BeginMap);
  for (const Value& item : value.items) {
    if (item.kind == Value::Kind::null) continue;
    if (value.is_map()) out << YAML::Key << item.key << YAML::Value;
    emit(out, item);
  }
  out << (value.is_list() ? YAML::EndSeq : YAML::EndMap);
}

}  // namespace

std::string to_yaml(const Value& document) {
  YAML::Emitter out;
  emit(out, document);
  return std::string(out.c_str()) + "\n";
}

std::string to_json_text(const Value& document) {
  return json_of(document).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace meshplan
