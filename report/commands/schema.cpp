#include "report/commands/schema.hpp"

#include "base/text.hpp"
#include "planner/job/job_keys.hpp"
#include "report/commands/json_value.hpp"

namespace meshplan {
namespace {

Json schema_of(const JobKey& key) {
  using enum JobKey::Type;
  Json json{{"description", key.help}};
  if (key.type == choice) json["enum"] = key.choices;
  if (key.type != choice && !key.choices.empty()) json["examples"] = key.choices;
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
  for (const JobKey& key : job_keys(catalogue)) {
    Json* place = &schema;
    for (const std::string& name : split(key.path, '.')) {
      (*place)["type"] = place->contains("description") ? Json::array({"string", "object"}) : Json("object");
      (*place)["additionalProperties"] = false;
      place = &(*place)["properties"][name];
    }
    *place = schema_of(key);
  }
  return dump(schema);
}

}  // namespace meshplan
