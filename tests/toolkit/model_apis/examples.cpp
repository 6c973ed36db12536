#include "tests/toolkit/model_apis/examples.hpp"

#include "parley/parley.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/peers.hpp"

namespace parley::test {

Json awkward_schemas() {
  return Json::parse(R"json([
    {}, null, {"type": "object", "properties": [], "required": null},
    {"type": "object", "properties": {"list": {"type": "array"}, "any": true, "never": false}},
    {"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "required": ["pair"], "properties": {
      "pair": {"type": "array", "items": [{"type": "number"}, {"type": "number"}], "additionalItems": false},
      "same": {"$ref": "#/properties/pair", "description": "Another"}}},
    {"type": "object", "required": ["StartTime<"], "additionalProperties": false, "properties": {
      "StartTime<": {"type": "string"}, "StartTime>": {"type": "string"}, "$top": {"type": "integer"},
      "top": {"type": "boolean"}, "2fa-code": {"type": "string"}, "": {"type": "null"},
      "rows": {"type": "array", "items": {"type": "object", "additionalProperties": false, "required": ["filter[name]"],
               "properties": {"filter[name]": {"enum": ["a", 1, null]}, "名前": {"type": "string"}}}}}},
    {"anyOf": [{"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]},
               {"type": "object", "properties": {"id": {"$ref": "#/anyOf/0/properties/id"}, "n": {"type": "integer"}},
                "required": ["id"]}]},
    {"$ref": "#/definitions/Node", "definitions": {"Node": {"type": "object", "required": ["kids"], "properties": {
      "kids": {"type": "array", "items": {"$ref": "#/definitions/Node"}}, "next": {"$ref": "#"}}}}},
    {"type": "object", "properties": {"gone": {"$ref": "#/$defs/Gone"}, "far": {"$ref": "https://example.invalid/a"}}},
    {"type": "object", "components": {"schemas": {"Id": {"$id": "urn:id", "type": "integer", "exclusiveMinimum": 0}}},
     "required": ["a", "b", "c"], "properties": {
      "a": {"type": "string", "nullable": true, "enum": ["x"], "example": "x", "x-order": 1},
      "b": {"allOf": [{"$ref": "#/components/schemas/Id"}, {"maximum": 9}], "nullable": true},
      "c": {"type": "string", "format": "uri", "default": "a:b"}, "d": {"$ref": "urn:id"}}},
    {"type": "object", "properties": {"a": {"type": "INTEGER", "minimum": 0, "exclusiveMinimum": true, "required": true},
      "b": "string", "c": {"type": ["string", "string"], "pattern": "(", "description": null}}},
    {"type": "object", "required": ["shape"], "properties": {"shape": {
      "type": "object", "properties": {"label": {"type": "string"}}, "oneOf": [
        {"properties": {"kind": {"const": "dot"}, "size": {"type": ["number", "null"]}}, "required": ["kind", "size"]},
        {"properties": {"kind": {"const": "box"}, "size": {"type": "number"}}, "required": ["kind"]}]}}},
    {"type": "object", "properties": {"env": {"type": "object", "additionalProperties": {"type": "string"}}}},
    {"type": "object", "$defs": {"Base": {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]},
      "Left": {"allOf": [{"$ref": "#/$defs/Base"}, {"properties": {"l": {"type": "boolean"}}, "required": ["l"]}]},
      "Right": {"allOf": [{"$ref": "#/$defs/Base"}, {"properties": {"r": {"type": "boolean"}}, "required": ["r"]}]}},
     "properties": {"both": {"allOf": [{"$ref": "#/$defs/Left"}, {"$ref": "#/$defs/Right"}]}}, "required": ["both"]}
  ])json");
}

const std::vector<Tool>& real_tools() {
  static const std::vector<Tool> all = [] {
    std::vector<Tool> tools;
    const TempFolder folder;
    for (const Endpoint& server : {everything_server(), filesystem_server(folder.path().string()),
                                   memory_server((folder / "memory").string()), old_memory_server(), modern_server()})
      for (Tool& tool : connect(server).tools().list()) tools.push_back(std::move(tool));
    if (!has_test_data()) return tools;
    for (const char* file : {"contracts/github.json", "contracts/github-older.json", "contracts/kubernetes.json"})
      for (const Json& tool : Json::parse(read_file(data_path(file)))["tools"]) tools.push_back(from_json<Tool>(tool));
    return tools;
  }();
  return all;
}

}  // namespace parley::test
