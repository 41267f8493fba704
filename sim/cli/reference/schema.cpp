#include "sim/cli/reference/schema.h"

#include <nlohmann/json.hpp>

#include "sim/config/bundled.h"
#include "sim/config/config.h"

namespace lanewise::cli {
namespace {

using config::Key;
using Json = nlohmann::ordered_json;

// An editor's YAML reader leaves some of the spellings that we take as strings.
constexpr std::string_view kNumberText = R"(^[-+]?(0[xXoObB][0-9a-fA-F_]+|[0-9._]+([eE][-+]?[0-9]+)?))";
constexpr std::string_view kByteUnit = " *([KkMmGgTt][Ii][Bb]|bytes|[Bb])?";

Json reference(const std::string& definition) { return {{"$ref", "#/definitions/" + definition}}; }

Json closed_object() {
  return {{"type", {"object", "null"}}, {"properties", Json::object()}, {"additionalProperties", false}};
}

Json allowed_values(const Key& key) {
  switch (key.type) {
    case Key::Type::Flag: return {{"enum", {true, false, "yes", "no", "on", "off", 1, 0}}};
    case Key::Type::Text: return {{"type", {"string", "number", "null"}}};
    case Key::Type::Choice: return {{"enum", key.choices}};
    case Key::Type::List:
      return {{"type", {"array", "string", "null"}},
              {"items", key.choices.empty() ? Json{{"type", "string"}} : Json{{"enum", key.choices}}}};
    case Key::Type::Integer:
    case Key::Type::Real: break;
  }
  return {{"type", {key.type == Key::Type::Integer ? "integer" : "number", "string"}},
          {"minimum", key.range.min},
          {"maximum", key.range.max},
          {"pattern", std::string(kNumberText) + std::string(key.unit == "bytes" ? kByteUnit : "") + "$"}};
}

// A key may be dotted, or nested in its section.
void add_property(Json& object, const std::string& name, const Json& value) {
  Json& properties = object["properties"];
  properties[name] = value;
  const size_t dot = name.find('.');
  if (dot == std::string::npos) return;
  properties.emplace(name.substr(0, dot), closed_object());
  add_property(properties[name.substr(0, dot)], name.substr(dot + 1), value);
}

Json gpu_name(const std::string& description) {
  return {{"description", description}, {"type", "string"}, {"examples", config::bundled_names("configs")}};
}

// What an experiment may set beside the keys.
Json with_workload_settings(Json object) {
  for (const char* name : {"gpu", "params", "args"}) object["properties"][name] = true;
  object["patternProperties"]["^params\\."] = true;
  return object;
}

}  // namespace

std::string configuration_schema() {
  config::Config unused;
  const config::KeyTable table = config::key_table(unused);
  Json definitions, settings = closed_object(), sweep = closed_object();
  for (const Key& key : table.keys()) {
    const std::string description = config::describe(key);
    definitions[key.name] = allowed_values(key);
    definitions[key.name]["description"] = description;
    add_property(settings, key.name, reference(key.name));
    add_property(
        sweep, key.name,
        {{"description", description},
         {"anyOf", {{{"type", "array"}, {"items", reference(key.name)}}, reference(key.name), reference("range")}}});
  }
  definitions["range"] = closed_object();
  for (const char* name : {"from", "to", "step", "times"}) {
    definitions["range"]["properties"][name] = {{"type", {"integer", "string"}}};
  }
  definitions["settings"] = with_workload_settings(settings);
  definitions["sweep"] = with_workload_settings(sweep);

  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "Lanewise configuration"}};
  schema.update(settings);
  schema["properties"]["extends"] = gpu_name("A bundled GPU, or a file relative to this one.");
  schema["definitions"] = definitions;
  return schema.dump(1) + "\n";
}

}  // namespace lanewise::cli
