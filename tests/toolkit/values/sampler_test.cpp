#include "parley/sampler.hpp"

#include <set>

#include "parley/schema.hpp"
#include "tests/support/check.hpp"
#include "tests/support/paths.hpp"

namespace parley::test {
namespace {

void check_samples(const Json& schema, int count) {
  INFO(schema.dump());
  const Schema checker(schema);
  Sampler sampler(schema, {.seed = 1, .huge_length = 500, .huge_items = 20});
  for (int index = 0; index <= count; ++index) {
    const std::optional<Json> value = index == 0 ? plain_value(schema) : sampler.next();
    REQUIRE(value);
    CHECK(checker.validate(*value).status == Verdict::Status::valid);
  }
}

TEST_CASE("a plain value is small and ordinary") {
  CHECK(plain_value(Json::parse(R"({"type": "object", "required": ["a", "b", "c", "d", "e"], "properties": {
    "a": {"type": "string"}, "b": {"type": "integer", "minimum": 5}, "c": {"type": "array", "items": {"enum": [7, 8]}},
    "d": {"type": "string", "format": "date"}, "e": {"default": true}, "f": {}}})")) ==
        Json::parse(R"({"a": "text", "b": 5, "c": [7], "d": "2024-01-15", "e": true})"));
}

TEST_CASE("every sample fits its schema") {
  for (const Json& schema : Json::parse(R"json([
    {}, {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.0001},
    {"type": "integer", "multipleOf": 7, "minimum": 1000}, {"type": "integer", "minimum": 3, "default": 0},
    {"type": "string", "pattern": "^(?:[A-Z]{2,3}-\\d+|v\\.[^\\s/]{4})$", "minLength": 6},
    {"type": "string", "pattern": "^\\p{L}+$", "minLength": 30}, {"type": "string", "format": "uuid"},
    {"type": "array", "uniqueItems": true, "minItems": 3, "items": {"enum": [1, 2, 3]}},
    {"prefixItems": [{"type": "string"}, {"type": "null"}], "items": false, "minItems": 2, "type": "array"},
    {"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"const": 1}], "additionalItems": {"const": 2}},
    {"type": "object", "properties": {"kids": {"type": "array", "items": {"$ref": "#"}}}, "required": ["kids"]},
    {"allOf": [{"$ref": "#/$defs/a"}, {"required": ["x"]}], "$defs": {"a": {"properties": {"x": {"maximum": -4}}}}},
    {"oneOf": [{"type": "integer"}, {"type": "number", "minimum": 0}], "not": {"const": -1}},
    {"type": "object", "patternProperties": {"^x-": {"type": "boolean"}}, "additionalProperties": false,
     "minProperties": 2}])json"))
    check_samples(schema, 30);
}

TEST_CASE("a schema that nothing fits gives nothing") {
  for (const Json& schema : Json::parse(R"([false, {"type": "integer", "minimum": 2, "maximum": 1},
    {"type": "object", "required": ["a"], "properties": {"a": {"$ref": "#"}}}])"))
    CHECK(!plain_value(schema));
}

TEST_CASE("samples follow the seed, and reach the edges") {
  const Json schema =
      Json::parse(R"({"anyOf": [{"type": "string"}, {"type": "integer", "minimum": -3, "maximum": 900}]})");
  Sampler first(schema, {.seed = 2, .huge_length = 400});
  Sampler second(schema, {.seed = 2, .huge_length = 400});
  std::set<std::string> seen;
  for (int count = 0; count < 1500; ++count) {
    const Json value = first.next().value();
    if (count < 50) CHECK(second.next() == value);
    seen.insert(value.dump());
  }
  for (const Json& edge : Json::array({"", "😀", std::string(400, 'a'), -3, 0, 900})) CHECK(seen.contains(edge.dump()));
}

TEST_CASE("edge cases and near misses each change one part of a plain value") {
  Sampler sampler(Json::parse(R"({"type": "object", "required": ["n"], "properties": {
    "n": {"type": "integer", "minimum": 1, "maximum": 9},
    "tags": {"anyOf": [{"type": "null"}, {"type": "array", "maxItems": 2, "items": {"enum": ["a", "b"]}}]}}})"));
  const std::vector<Json> edges = sampler.edge_cases();
  for (const Json& edge :
       Json::parse(R"([{"n": 9}, {"n": 1, "tags": null}, {"n": 1, "tags": []}, {"n": 1, "tags": ["b"]}])"))
    CHECK(std::ranges::count(edges, edge) == 1);
  const std::vector<Json> misses = sampler.near_misses();
  for (const Json& miss : Json::parse(R"([{}, {"n": 0}, {"n": 10}, {"n": 1.5}, {"n": "wrong type"},
    {"n": 1, "tags": ["a", "a", "a"]}, {"n": 1, "tags": ["not listed"]}])"))
    CHECK(std::ranges::count(misses, miss) == 1);
}

TEST_CASE("every real tool's input can be sampled" * doctest::skip(!has_test_data())) {
  for (const char* file : {"contracts/github.json", "contracts/kubernetes.json"}) {
    const Json tools = Json::parse(read_file(data_path(file)))["tools"];
    REQUIRE(!tools.empty());
    for (const Json& tool : tools) check_samples(tool["inputSchema"], 3);
  }
}

}  // namespace
}  // namespace parley::test
