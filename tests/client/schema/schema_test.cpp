#include "parley/schema.hpp"

#include <future>

#include "tests/support/check.hpp"

namespace parley::test {
namespace {

/// The verdict as a model would read it.
std::string verdict_text(const Schema& schema, const Json& value) {
  const Verdict verdict = schema.validate(value);
  if (verdict.status == Verdict::Status::unchecked) return "unchecked: " + verdict.reason;
  std::string text;
  for (const auto& [pointer, message] : verdict.violations)
    text.append(text.empty() ? "" : "; ").append(pointer).append(" ").append(message);
  CHECK(text.empty() == (verdict.status == Verdict::Status::valid));
  return text.empty() ? "valid" : text;
}

struct SchemaCase {
  const char* schema;
  const char* value;
  const char* verdict;

  [[nodiscard]] std::string run() const { return verdict_text(Schema(Json::parse(schema)), Json::parse(value)); }
};

constexpr const char* tagged_union = R"({"oneOf": [
    {"type": "object", "properties": {"kind": {"const": "a"}, "n": {"type": "integer"}}},
    {"type": "object", "properties": {"kind": {"const": "b"}}, "required": ["s"]}, {"type": "null"}]})";

TEST_CASE("violations say where, what was wanted and what was found") {
  for (
      const SchemaCase& each : std::initializer_list<SchemaCase>{
          {R"({"properties": {"a/b": {"items": {"type": "string"}}}})", R"({"a/b": ["", 5]})",
           "/a~1b/1 must be a string, not 5"},
          {R"({"properties": {"city": {}, "days": {"maximum": 7}}, "required": ["city"], "additionalProperties": false})",
           R"({"days": 9, "town": 1})",
           R"(/days must be at most 7, not 9; /town is not allowed; the properties are "city", "days"; )"
           "/city is required but missing"},
          {R"({"enum": ["c", "f"]})", R"("k")", R"( must be one of ["c","f"], not "k")"},
          {R"({"maxLength": 1})", R"("é😀")", " has too many characters: 2, and the maximum is 1"},
          {R"({"pattern": "^\\d+$"})", R"("x")", R"( must be a match for the pattern ^\d+$, not "x")"},
          {R"({"uniqueItems": true})", R"([{"a": 1, "b": 2}, 0, {"b": 2.0, "a": 1}])",
           "/2 repeats item 0, but items must be unique"},
          {R"({"propertyNames": {"const": "a"}})", R"({"b": 1})", R"(/b has a name that must be "a", not "b")"},
          {R"({"dependentRequired": {"a": ["b"]}})", R"({"a": 1})", R"(/b is required when "a" is present)"},
          {R"({"anyOf": [{"type": "string"}, {"type": "null"}]})", "5", " must be a string or null, not 5"},
          {R"({"oneOf": [{}, false, {}]})", "5", " must match exactly one alternative, but matches both 1 and 3"},
          {tagged_union, R"({"kind": "a", "n": "1"})", R"(/n must be an integer, not "1")"},
          {tagged_union, R"({"kind": "c"})",
           R"( matches none of its 3 alternatives: either its /kind must be "a", not "c"; )"
           R"(or its /kind must be "b", not "c")"},
          {R"({"maximum": 9007199254740992})", "9007199254740993",
           " must be at most 9007199254740992, not 9007199254740993"},
          {R"({"maximum": 18446744073709551615})", "18446744073709551616",
           " must be at most 18446744073709551615, not 18446744073709551616"},
          {R"({"multipleOf": 2})", "100000000000000000000001",
           " must be a multiple of 2, not 100000000000000000000001"},
          {R"({"uniqueItems": true})", "[100000000000000000000001, 100000000000000000000002]", "valid"},
          {R"({"type": "integer", "minimum": 1})", "1e999", "valid"},
          {R"({"multipleOf": 0.01})", "19.99", "valid"},
          {R"({"multipleOf": 0.01})", "19.991", " must be a multiple of 0.01, not 19.991"},
          {R"({"format": "email"})", R"("x")", "valid"},
          {R"({"$ref": "#/components/a", "components": {"a": false}})", "1", " is not allowed"},
          {R"({"$schema": "http://json-schema.org/draft-07/schema#", "items": [true], "additionalItems": false})",
           "[1, 2]", "/1 is not allowed"}})
    CHECK(each.run() == each.verdict);
}

TEST_CASE("what cannot be checked is neither valid nor invalid") {
  for (const SchemaCase& each : std::initializer_list<SchemaCase>{
           {R"({"$schema": "http://json-schema.org/draft-04/schema#", "type": "null"})", "1", "draft-04"},
           {R"({"$ref": "https://example.test/a.json"})", "1", "none is ever fetched"},
           {R"({"$ref": "#/$defs/gone", "unevaluatedProperties": false})", R"({"a": 1})", "does not exist"},
           {R"({"not": {"$ref": "#gone"}})", "1", "/not/$ref"},
           {R"({"oneOf": [{}, {"pattern": "("}]})", "1", "regular expression"},
           {R"({"properties": 5, "additionalProperties": false})", R"({"a": 1})", "/properties must be an object"},
           {R"({"type": "text"})", "1", "/type must be"},
           {R"({"items": [{}]})", "[1]", "/items must be a schema"},
           {"5", "1", "must be a schema"},
           {R"({"$ref": "#"})", "1", "cycle"},
           {R"({"anyOf": [{"$ref": "#"}, {"$ref": "#"}]})", "1", "cycle"},
           {R"({"pattern": "^(a+)+$"})", R"("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!")", "budget"}}) {
    CHECK(each.run().starts_with("unchecked: "));
    CHECK_CONTAINS(each.run(), each.verdict);
  }
}

TEST_CASE("the sound parts of a faulty schema still check") {
  const Schema schema(Json::parse(
      R"({"title": 5, "required": null, "properties": {"a": {"minimum": "1"}, "b": {"type": "object", "properties": []}}})"));
  CHECK(schema.problems() == std::vector<Violation>{{"/title", "must be a string, not 5"},
                                                    {"/required", "must be a list of distinct strings, not null"},
                                                    {"/properties/a/minimum", R"(must be a number, not "1")"},
                                                    {"/properties/b/properties", "must be an object, not an array"}});
  CHECK(verdict_text(schema, {{"b", {}}}) == "valid");
  CHECK(verdict_text(schema, {{"a", 0}, {"b", 1}}) == "/b must be an object, not 1");
  CHECK(schema.validate({{"a", 0}}).status == Verdict::Status::unchecked);
}

TEST_CASE("patterns mean what they mean in ECMAScript") {
  struct Example {
    const char* pattern;
    const char* text;
    bool matches;
  };
  for (const auto& [pattern, text, matches] : std::initializer_list<Example>{{"^a$", "a\n", false},
                                                                             {"^.$", "\r", false},
                                                                             {"^.$", "😀", true},
                                                                             {"^[.]$", "a", false},
                                                                             {"^\\d$", "٣", false},
                                                                             {"^\\w$", "é", false},
                                                                             {"^\\s$", "\u00a0", true},
                                                                             {"^\\S$", "\ufeff", false},
                                                                             {"^[\\s\\S]+$", "a\n😀", true},
                                                                             {"^[^\\S\\n]$", " ", true},
                                                                             {"^[\\w-.]+$", "a-.", true},
                                                                             {"^[\\s-a]+$", "- a", true},
                                                                             {"^\\v$", "\n", false},
                                                                             {"^[^]$", "\n", true},
                                                                             {"^\\u00e9\\u{1F600}$", "é😀", true},
                                                                             {"^\\uD83D\\uDE00$", "😀", true},
                                                                             {"^\\p{gc=Uppercase_Letter}$", "É", true},
                                                                             {"^\\p{Script=Greek}$", "a", false},
                                                                             {"^\\\\s$", "\\s", true},
                                                                             {"", "", true}}) {
    const Json schema = {{"pattern", pattern}};
    INFO(schema);
    CHECK(Schema(schema).validate(text).status == (matches ? Verdict::Status::valid : Verdict::Status::invalid));
  }
}

TEST_CASE("a blow-up hits the budget") {
  for (const char* keyword : {"allOf", "anyOf", "oneOf"}) {
    Json levels = {{"60", keyword == std::string_view("allOf")}};
    for (int level = 0; level < 60; ++level) {
      const Json next = {{"$ref", "#/$defs/" + std::to_string(level + 1)}};
      levels.set(std::to_string(level), {{keyword, Json::array({next, next})}});
    }
    CHECK_CONTAINS(verdict_text(Schema({{"$ref", "#/$defs/0"}, {"$defs", levels}}), 1), "budget");
  }
  CHECK_CONTAINS(verdict_text(Schema({{"pattern", "[ab]*[cd]"}}), std::string(100'000, 'a')), "budget");
}

TEST_CASE("the caller can give up, also in the middle of a pattern") {
  std::string near_misses;
  for (int run = 0; run < 17; ++run) near_misses += std::string(59'999, 'a') + ' ';
  const Json zeros = Json::array(std::vector<int>(200'000));
  for (const auto& [schema, value] : {std::pair<Json, Json>{{{"pattern", "\\w{60000}"}}, near_misses},
                                      std::pair<Json, Json>{{{"items", {{"minimum", 0}}}}, zeros}}) {
    int questions = 0;
    const Verdict verdict = Schema(schema).validate(value, [&] { return ++questions == 3; });
    CHECK(questions == 3);
    CHECK(verdict.status == Verdict::Status::unchecked);
    CHECK_CONTAINS(verdict.reason, "given up");
  }
  CHECK(Schema({{"items", {{"minimum", 0}}}}).validate(zeros, [] { return false; }).status == Verdict::Status::valid);
}

TEST_CASE("the budget grows with the value") {
  Json numbers = Json::array();
  for (int number = 0; number < 100'000; ++number) numbers.push_back(number);
  const Schema schema({{"uniqueItems", true}, {"items", {{"enum", numbers}}}});
  CHECK(verdict_text(schema, numbers) == "valid");
  CHECK(Schema({{"items", false}}).validate(numbers).violations.size() == 20);
  CHECK(verdict_text(Schema({{"pattern", "^(?:[A-Za-z0-9+/]{4})*$"}}), std::string(200'000, 'A')) == "valid");
}

TEST_CASE("depth and size have limits that say so") {
  const Json deep = Json::parse(std::string(500, '[') + std::string(500, ']'));
  CHECK(verdict_text(Schema({{"items", {{"$ref", "#"}}}}), deep) == "valid");
  Json nested;
  for (int depth = 0; depth < 600; ++depth) nested = {{"not", nested}};
  CHECK_CONTAINS(verdict_text(Schema(nested), 1), "512 schemas deep");
  CHECK_CONTAINS(verdict_text(Schema({{"allOf", Json::array(std::vector<Json>(100'001, true))}}), 1), "subschemas");
}

TEST_CASE("threads share one schema") {
  const Schema schema({{"items", {{"pattern", "^a+$"}}}});
  const auto count = [schema] {
    std::size_t violations = 0;
    for (int round = 0; round < 200; ++round) violations += schema.validate(Json::array({"aa", "b"})).violations.size();
    return violations;
  };
  auto other = std::async(std::launch::async, count);
  CHECK(count() + other.get() == 400);
}

}  // namespace
}  // namespace parley::test
