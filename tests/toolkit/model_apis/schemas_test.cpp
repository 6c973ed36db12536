// Each API's documented rules, written here apart from the library's tables, and the way there and back.
#include <set>

#include "parley/model_apis.hpp"
#include "parley/sampler.hpp"
#include "parley/schema.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"
#include "tests/toolkit/model_apis/examples.hpp"

namespace parley::test {
namespace {

enum class Api : std::uint8_t { openai, strict, anthropic, gemini };
constexpr std::array every_api{Api::openai, Api::strict, Api::anthropic, Api::gemini};

/// A metaschema for each API. `#/$defs/each` applies to every subschema.
Schema rules_of(Api api) {
  const Json own = Json::parse(R"json([
    {"if": {"$ref": "#/$defs/array"}, "then": {"required": ["items"], "properties": {"items": {"type": "object"}}}},
    {"type": "object", "anyOf": [{"required": ["type"]}, {"required": ["anyOf"]}, {"required": ["$ref"]}],
     "propertyNames": {"enum": ["type", "title", "description", "enum", "const", "anyOf", "$ref", "$defs", "properties",
       "required", "additionalProperties", "items", "minItems", "maxItems", "pattern", "format", "multipleOf",
       "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]},
     "properties": {"format": {"enum": ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"]}},
     "dependentSchemas": {"$ref": {"maxProperties": 1}},
     "allOf": [{"if": {"$ref": "#/$defs/array"}, "then": {"required": ["items"]}},
               {"if": {"$ref": "#/$defs/object"}, "then": {"required": ["additionalProperties", "properties", "required"],
                                                           "properties": {"additionalProperties": {"const": false}}}}]},
    {"properties": {"properties": {"propertyNames": {"pattern": "^[a-zA-Z0-9_.-]{1,64}$"}}}},
    {"propertyNames": {"enum": ["$defs", "$ref", "type", "format", "title", "description", "enum", "items", "prefixItems",
       "minItems", "maxItems", "minimum", "maximum", "anyOf", "properties", "additionalProperties", "required"]},
     "properties": {"properties": {"propertyNames": {"pattern": "^[a-zA-Z_][a-zA-Z0-9_]{0,63}$"}},
                    "enum": {"items": {"type": ["string", "number"]}}},
     "dependentSchemas": {"$ref": {"maxProperties": 1}},
     "if": {"$ref": "#/$defs/array"}, "then": {"required": ["items"]}}])json");
  Json rules = Json::parse(R"json({"$ref": "#/$defs/each", "required": ["type", "properties"],
    "properties": {"type": {"const": "object"}},
    "propertyNames": {"not": {"enum": ["$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const"]}}})json");
  Json definitions = Json::parse(R"json({
    "array": {"type": "object", "required": ["type"], "properties": {"type": {"anyOf": [{"const": "array"}, {"type": "array", "contains": {"const": "array"}}]}}},
    "object": {"required": ["type"], "properties": {"type": {"anyOf": [{"const": "object"}, {"type": "array", "contains": {"const": "object"}}]}}},
    "each": {"$ref": "#/$defs/own", "properties": {"nullable": false, "definitions": false, "$id": false}, "patternProperties": {
      "^(properties|[$]defs)$": {"additionalProperties": {"$ref": "#/$defs/each"}},
      "^(anyOf|oneOf|allOf|prefixItems)$": {"items": {"$ref": "#/$defs/each"}},
      "^(items|additionalProperties)$": {"if": {"type": "object"}, "then": {"$ref": "#/$defs/each"}}}}})json");
  return Schema(rules.set("$defs", definitions.set("own", own[static_cast<std::size_t>(api)])));
}

/// The schema that the API gets, or null for a tool that cannot be strict.
Json sent_schema(Api api, const Json& input_schema) {
  const Tool tool{.name = "t", .input_schema = input_schema};
  if (api == Api::anthropic) return anthropic::tool(tool)["input_schema"];
  if (api == Api::gemini) return gemini::tool(tool)["parametersJsonSchema"];
  const Json function = openai::tool(tool, {.strict = api == Api::strict})["function"];
  return function["strict"] == false ? Json(nullptr) : function["parameters"];
}

std::string listed(const std::vector<Violation>& violations) {
  std::string text;
  for (const auto& [pointer, message] : violations) text.append(pointer).append(" ").append(message).append("\n");
  return text;
}

/// Whether a violation is of a rule that Gemini or strict mode has no keyword for.
bool is_inexpressible(const Violation& violation) {
  return std::ranges::any_of(std::array{" characters: ", " properties: ", "must be unique", "a match for the pattern"},
                             [&](const char* words) { return contains(violation.message, words); });
}

/// Gives the number of schemas that could be strict.
std::size_t check_there_and_back(const Json& schemas, int samples) {
  std::size_t strict = 0;
  for (const Api api : every_api) {
    const Schema rules = rules_of(api);
    for (const Json& original : schemas) {
      const Json sent = sent_schema(api, original);
      if (sent.is_null()) continue;
      strict += api == Api::strict ? 1 : 0;
      INFO("API ", static_cast<int>(api), ": ", original.dump(), "\nsent as ", sent.dump());
      CHECK(listed(Schema(sent).problems()) == "");
      const Verdict accepted = rules.validate(sent);
      CHECK(accepted.status == Verdict::Status::valid);
      CHECK(listed(accepted.violations) == "");

      const Schema server(original, {.nullable = true});
      Sampler model(sent, {.seed = 14, .huge_length = 300, .huge_items = 8});
      for (int count = 0; count < samples; ++count) {
        const Json arguments = model.next().value();
        const Json restored = restore_arguments({.input_schema = original}, arguments.dump());
        std::vector<Violation> violations = server.validate(restored).violations;
        if (api == Api::strict || api == Api::gemini) std::erase_if(violations, is_inexpressible);
        // Gemini cannot say that a required property holds the schema that it is in.
        if (api == Api::gemini && contains(sent.dump(), "Has the form of")) continue;
        INFO(arguments.dump());
        CHECK(listed(violations) == "");
      }
    }
  }
  return strict;
}

TEST_CASE("awkward schemas meet each API's rules, and arguments come back valid") {
  CHECK(check_there_and_back(awkward_schemas(), 25) == 11);
}

TEST_CASE("real tools meet each API's rules, and arguments come back valid") {
  if (!has_test_data()) MESSAGE("the contracts are skipped: PARLEY_TEST_DATA is not set");
  Json schemas = Json::array();
  std::set<std::string> seen;
  for (const Tool& tool : real_tools())
    if (seen.insert(tool.input_schema.dump()).second) schemas.push_back(tool.input_schema);
  const std::size_t strict = check_there_and_back(schemas, 4);
  MESSAGE(strict, " of ", schemas.size(), " distinct schemas can be strict");
  CHECK(strict > schemas.size() * 8 / 10);
}

TEST_CASE("the checkers refuse schemas as servers send them") {
  CHECK(rules_of(Api::openai).validate(awkward_schemas()[3]).status == Verdict::Status::invalid);
  for (const Api api : {Api::strict, Api::anthropic, Api::gemini})
    CHECK(rules_of(api).validate(awkward_schemas()[5]).status == Verdict::Status::invalid);
}

TEST_CASE("a sound schema goes out as it came") {
  const Json schema =
      Json::parse(R"({"type": "object", "required": ["a"], "additionalProperties": false, "properties": {
    "a": {"type": "string", "minLength": 2, "default": "ab"}, "b": {"oneOf": [{"$ref": "#/$defs/B"}, {"const": 1}]}},
    "$defs": {"B": {"type": "array", "items": {"type": "string"}}}})");
  CHECK(sent_schema(Api::openai, schema) == schema);
  CHECK(sent_schema(Api::anthropic, schema) == schema);
  for (const ModelApi api : {ModelApi::openai, ModelApi::anthropic, ModelApi::gemini})
    CHECK(listed(schema_refusals(api, schema)) == "");
  CHECK(sent_schema(Api::strict, schema)["properties"] == Json::parse(R"json({
    "a": {"type": "string", "description": "(minLength: 2, default: \"ab\")"},
    "b": {"anyOf": [{"$ref": "#/$defs/B"}, {"type": "integer", "enum": [1]}, {"type": "null"}]}})json"));
}

TEST_CASE("a root's parts are folded, and a reference into them still leads there") {
  CHECK(sent_schema(Api::anthropic, awkward_schemas()[6]) == Json::parse(R"({"type": "object", "required": ["id"],
    "properties": {"id": {"anyOf": [{"type": "string"}, {"$ref": "#/$defs/id"}]}, "n": {"type": "integer"}},
    "$defs": {"id": {"type": "string"}}})"));
}

TEST_CASE("in strict mode a null for another alternative's property is left out") {
  const Tool tool{.input_schema = Json::parse(R"({"oneOf": [
    {"properties": {"kind": {"const": "a"}, "$a": {"type": "string"}}, "additionalProperties": false},
    {"properties": {"kind": {"const": "b"}, "$b": {"type": "string"}}, "additionalProperties": false}]})")};
  CHECK(restore_arguments(tool, R"({"kind": "a", "a": "x", "b": null})") == Json{{"kind", "a"}, {"$a", "x"}});
}

TEST_CASE("a tool past strict mode's limits is sent as not strict") {
  Json nested = {{"type", "string"}};
  for (int depth = 1; depth <= 11; ++depth) {
    nested = {{"type", "object"}, {"properties", {{"a", nested}}}};
    CHECK(sent_schema(Api::strict, nested).is_null() == (depth > 10));
  }
  Json values = Json::array();
  while (values.size() <= 1000) values.push_back(values.size());
  CHECK(sent_schema(Api::strict, {{"properties", {{"a", {{"enum", values}}}}}}).is_null());
}

TEST_CASE("merging references does not blow up") {
  Json definitions = {{"d40", {{"type", "string"}}}};
  for (int level = 0; level < 40; ++level) {
    const Json next = {{"$ref", "#/$defs/d" + std::to_string(level + 1)}, {"minProperties", 1}};
    definitions.set("d" + std::to_string(level), {{"properties", {{"a", next}, {"b", next}}}});
  }
  CHECK(sent_schema(Api::gemini, {{"$ref", "#/$defs/d0"}, {"$defs", definitions}}).dump().size() < 1'000'000);
}

TEST_CASE("a refusal says where and why") {
  const auto why = [](ModelApi api, std::size_t index) {
    return listed(schema_refusals(api, awkward_schemas()[index]));
  };
  CHECK(why(ModelApi::openai, 3) == "/properties/list is an array with no \"items\"\n");
  CHECK(why(ModelApi::anthropic, 3) == "");
  CHECK_CONTAINS(why(ModelApi::anthropic, 4), "/properties/pair/items must be a schema");
  CHECK_CONTAINS(why(ModelApi::anthropic, 5), "/properties/StartTime< has a name");
  CHECK(why(ModelApi::openai, 5) == "");
  CHECK_CONTAINS(why(ModelApi::gemini, 5), "/properties/2fa-code has a name");
  CHECK_CONTAINS(why(ModelApi::openai, 6), "/anyOf is not allowed at the root");
  CHECK_CONTAINS(why(ModelApi::gemini, 8), "/properties/gone/$ref refers to");
}

}  // namespace
}  // namespace parley::test
