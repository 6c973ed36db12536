// The text that `generate_header` writes.
#include <algorithm>

#include "parley/generate.hpp"
#include "tests/support/paths.hpp"
#include "tests/toolkit/contract/contracts.hpp"

namespace parley::test {
namespace {

GeneratedHeader header_of(const Snapshot& contract) { return generate_header(contract, {"n"}); }
Snapshot awkward_contract() { return Snapshot::load(source_path("tests/toolkit/generate/awkward.json").string()); }
Snapshot with_property(const std::string& schema) { return taking({{"properties", {{"p", loose(schema)}}}}); }

TEST_CASE("each schema gets the type that a person would write") {
  for (const auto& [schema, expected] : std::vector<std::pair<std::string, std::string>>{
           {"{'type': ['integer', 'number']}", "<double> p"},
           {"{'type': 'integer', 'minimum': 0, 'maximum': 18446744073709551615}", "<std::uint64_t> p"},
           {"{'type': 'number', 'minimum': 0, 'exclusiveMinimum': true}", "<double> p"},
           {"{'anyOf': [{'enum': ['a']}, {'type': 'string'}]}", "<std::string> p"},
           {"{'enum': ['a', null]}", "<parley::Nullable<PType>> p"},
           {"{'allOf': [{'type': 'string'}], 'nullable': true}", "<parley::Nullable<std::string>> p"},
           {"{'type': 'array', 'items': [{'type': 'boolean'}], 'minItems': 1, 'maxItems': 1}", "<std::tuple<bool>> p"},
           {"{'patternProperties': {'^x': {'type': 'boolean'}}, 'additionalProperties': false}",
            "<std::map<std::string, bool>> p"},
           {"{'type': ['string', 'object']}", "<std::variant<std::string, std::map<std::string, parley::Json>>> p"},
           {"{'$ref': '#'}", "<parley::Box<Arguments>> p"},
           {"{'type': 'array', 'items': {'$ref': '#'}}", "<std::vector<Arguments>> p"},
           {"{'$ref': 'other.json'}",
            "/// Json, because it refers to \"other.json\".\n  std::optional<parley::Json> p"},
           {"{'type': 'file'}", "/// Json, because its type is malformed."},
           {"7", "/// Json, because it is not a schema."},
           {"{'$ref': '#/properties/p'}", "/// Json, because its references go in a circle"}})
    CHECK_CONTAINS(header_of(with_property(schema)).text, expected);
}

TEST_CASE("a schema that multiplies out without end gives a header of bounded size") {
  Json definitions = {{"d0", {{"type", "string"}}}};
  for (int level = 1; level < 30; ++level) {
    const Json below = {{"$ref", "#/$defs/d" + std::to_string(level - 1)}};
    definitions.set("d" + std::to_string(level),
                    {{"prefixItems", Json::array({below, below})}, {"items", false}, {"minItems", 2}});
  }
  const GeneratedHeader header =
      header_of(taking({{"properties", {{"p", {{"$ref", "#/$defs/d29"}}}}}, {"$defs", definitions}}));
  CHECK(header.untyped_properties == 1);
  CHECK(header.text.size() < 100'000);
}

TEST_CASE("the order of a server's lists and keys does not change the header") {
  Snapshot contract = awkward_contract();
  const std::string text = header_of(contract).text;
  std::ranges::reverse(contract.tools);
  for (Tool& tool : contract.tools) tool.input_schema = Json::parse(tool.input_schema.dump({.sort_keys = true}));
  CHECK(header_of(contract).text == text);
}

TEST_CASE("a new tool leaves every line of the other tools' types as it was") {
  Snapshot contract = awkward_contract();
  const std::string before = header_of(contract).text;
  for (const char* name : {"a", "move_async", "review-prompt", "draw-point"}) contract.tools.push_back({.name = name});
  const std::string after = header_of(contract).text;
  for (const std::string name : {"draw", "move", "review_prompt"}) {
    const std::size_t start = before.find("namespace " + name + " {");
    CHECK(contains(after, before.substr(start, before.find("}  // namespace " + name, start) - start)));
  }
}

TEST_CASE("a new input that refers to an old one does not rename its type") {
  const Json schema = loose("{'properties': {'a': {'$ref': '#/properties/old'}, 'old': {'properties': {'x': true}}}}");
  CHECK_CONTAINS(header_of(taking(schema)).text, "std::optional<Old> a{};");
}

TEST_CASE("a required input that has a default may be left out") {
  const Json schema = loose("{'properties': {'n': {'type': 'integer', 'default': 1}}, 'required': ['n']}");
  CHECK_CONTAINS(header_of(taking(schema)).text, "std::optional<std::int64_t> n{};");
}

TEST_CASE("a new input never takes over an old one's member") {
  const std::string text = header_of(taking(loose("{'properties': {'dryRun': true, 'dry_run': true}}"))).text;
  CHECK(!contains(text, " dry_run{}"));
  CHECK_CONTAINS(text, " dry_run_fbf5{}");
}

TEST_CASE("collisions and entries that are left out are reported") {
  const std::string warnings = to_json(header_of(awkward_contract()).warnings).dump();
  CHECK_CONTAINS(warnings, "because another name also gives dry_run");
  CHECK_CONTAINS(warnings, "is left out");
}

TEST_CASE("only chooses by name, and bad options are refused") {
  const Snapshot contract = awkward_contract();
  CHECK(generate_header(contract, {"a::b", {"get*", "review"}}).methods == 4);
  CHECK_CONTAINS(thrown<UsageError>([&] { return generate_header(contract, {"n", {"put*"}}); }).what(), "put*");
  for (const char* name : {"", "a-b", "a:b", "::a", "1a", "class", "std"})
    CHECK_THROWS_AS(generate_header(contract, {name}), UsageError);
}

TEST_CASE("nearly every property of a real contract gets a type" * doctest::skip(!has_test_data())) {
  for (const char* file : {"contracts/github.json", "contracts/kubernetes.json"}) {
    const GeneratedHeader header = header_of(Snapshot::load(data_path(file).string()));
    CHECK(header.untyped_properties * 20 <= header.properties);
    CHECK(header.properties > 50);
  }
}

}  // namespace
}  // namespace parley::test
