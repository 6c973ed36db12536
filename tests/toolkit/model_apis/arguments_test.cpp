#include "parley/model_apis.hpp"
#include "parley/schema.hpp"
#include "parley/testing/fake_server.hpp"
#include "tests/support/check.hpp"

namespace parley::test {
namespace {

TEST_CASE("the way back undoes aliases and nulls at every depth") {
  const Tool tool{.name = "t", .input_schema = Json::parse(R"({"properties": {
    "StartTime<": {"type": "string"}, "$top": {}, "top": {}, "note": {"type": ["string", "null"]},
    "rows": {"items": {"$ref": "#/$defs/row"}}, "free": {"type": "object"}},
    "$defs": {"row": {"properties": {"filter[name]": {}, "size": {"type": "integer"}}}}})")};
  const Json wanted = Json::parse(R"({"StartTime<": "x", "$top": 1, "top": 2, "note": null,
    "rows": [{"filter[name]": 3}], "free": {"filter_name": null}})");
  const char* sent = R"({"StartTime_lt": "x", "top_2": 1, "top": 2, "note": null,
    "rows": [{"filter_name": 3, "size": null}], "free": {"filter_name": null}})";
  CHECK(restore_arguments(tool, sent) == wanted);
  CHECK(restore_arguments(tool, Json::parse(sent)) == wanted);
  CHECK(restore_arguments(tool, wanted) == wanted);
}

TEST_CASE("empty text is no arguments, and other text must be a JSON object") {
  const Tool tool{.name = "t"};
  for (const Json& none : Json::array({"", " \n", "null", nullptr})) CHECK(restore_arguments(tool, none) == Json());
  CHECK_CONTAINS(thrown<ValidationError>([&] { return restore_arguments(tool, "{\"a\":"); }).what(), "is not JSON");
  CHECK_CONTAINS(thrown<ValidationError>([&] { return restore_arguments(tool, "[1]"); }).what(), "not an array");
}

TEST_CASE("a tool call accepts what the server accepts") {
  const Json schema = Json::parse(R"({"type": "object", "required": ["scale", "note"], "properties": {
    "scale": {"enum": ["css", "device"], "default": "css"}, "note": {"type": "string", "enum": ["a"], "nullable": true}}})");
  testing::FakeServer server({.capabilities = {{"tools", {}}}});
  server.tool({.name = "shot", .input_schema = schema, .output_schema = schema}, [](const testing::FakeRequest& call) {
    call.reply({{"structuredContent", {{"scale", "css"}, {"note", nullptr}}}});
  });
  const Client client = connect(server.endpoint(), {.check_arguments = true});
  CHECK(!client.tools().call("shot", {{"note", nullptr}}).is_error);
  const auto error = thrown<ValidationError>([&] { return client.tools().call("shot"); });
  CHECK(error.violations().size() == 1);
  CHECK(error.violations().at(0).pointer == "/note");
  CHECK(Schema(schema).validate({{"note", nullptr}}).violations.size() == 2);
}

TEST_CASE("a default does not make a second alternative fit") {
  const Schema schema(Json::parse(R"({"oneOf": [{"required": ["a"], "properties": {"a": {"default": 1}}},
                                                {"required": ["b"]}]})"),
                      {.required_defaults = true});
  CHECK(schema.validate({{"b", 1}}).status == Verdict::Status::valid);
  CHECK(schema.validate({}).status == Verdict::Status::valid);
}

}  // namespace
}  // namespace parley::test
