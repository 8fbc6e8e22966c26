#include "report/commands/schema.hpp"

#include "base/text.hpp"
#include "planner/job/job_keys.hpp"
#include "report/commands/json_value.hpp"

namespace meshplan {
namespace {

Json schema_of(const JobKey& key, const Catalogue& catalogue) {
  using enum JobKey::Type;
  Json json{{"description", key.help->english}};
  if (key.choices != nullptr) json[key.type == choice ? "enum" : "examples"] = key.choices_in(catalogue);
  if (key.type == flag) json["type"] = "boolean";
  if (key.type == text) json["type"] = "string";
  // A number may be written as 8k.
  if (key.type == number) json["type"] = Json::array({"number", "string"});
  if (key.type == list) json["type"] = Json::array({"array", "number", "string"});
  return json;
}

}  // namespace

std::string job_schema(const Catalogue& catalogue) {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "A meshplan job"},
              {"required", Json::array({"model"})}};
  for (const JobKey& key : job_keys()) {
    if (key.type == JobKey::Type::section) continue;
    Json* entry = &schema;
    for (const std::string& name : split(key.path, '.')) {
      (*entry)["type"] = entry->contains("description") ? Json::array({"string", "object"}) : Json("object");
      (*entry)["additionalProperties"] = false;
      entry = &(*entry)["properties"][name];
    }
    *entry = schema_of(key, catalogue);
  }
  return dump(schema);
}

}  // namespace meshplan
