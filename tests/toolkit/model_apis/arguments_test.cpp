#include "parley/model_apis.hpp"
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

}  // namespace
}  // namespace parley::test
